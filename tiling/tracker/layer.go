package tracker

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/tiling"
)

// AgentGrid is the level's tiles on one layout.
type AgentGrid struct {
	layout *tiling.Layout
	id     uint64
	// tiles are those that see a triangle, and underBrushes those that see an added brush.
	tiles        map[geom.Coord]*column
	underBrushes map[geom.Coord]bool
	shapes       []shape
	// touched holds the tiles that objects have entered or left since the level was last saved, and why.
	touched map[geom.Coord][]Cause
	memory  *memory
}

// column is what one tile sees.
type column struct {
	share   tiling.PartialHash
	objects []*object
}

// Origin names an object. Object is empty if its file gives it no name.
type Origin struct{ File, Object string }

// Cause is an object's part in a change to a tile.
type Cause struct {
	Origin
	Change Change
	// Shape is set for a brush or a volume of the manifest.
	Shape bool
}

// Change says what became of an object.
type Change string

// The changes.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Edited  Change = "changed"
	// Placed is for an object whose file is the same, but not what the manifest says of it.
	Placed Change = "placed"
)

// ID is equal for layers that bin and build alike.
func (l *AgentGrid) ID() uint64 { return l.id }

// Grid returns the layer's grid.
func (l *AgentGrid) Grid() geom.Grid { return l.layout.Grid }

// Margin returns the width of a tile's padding, in grid units.
func (l *AgentGrid) Margin() int32 { return l.layout.Margin() }

// Len returns the number of tiles that see geometry: a triangle, or an added brush.
func (l *AgentGrid) Len() int {
	count := len(l.tiles)
	for c := range l.underBrushes {
		if l.tiles[c] == nil {
			count++
		}
	}
	return count
}

// Has reports whether a tile sees geometry.
func (l *AgentGrid) Has(c geom.Coord) bool { return l.tiles[c] != nil || l.underBrushes[c] }

// All yields the tiles that see geometry, in no order.
func (l *AgentGrid) All() iter.Seq[geom.Coord] {
	return func(yield func(geom.Coord) bool) {
		for c := range l.tiles {
			if !yield(c) {
				return
			}
		}
		for c := range l.underBrushes {
			if l.tiles[c] == nil && !yield(c) {
				return
			}
		}
	}
}

// at returns a tile's column, which is empty if it sees no triangle.
func (l *AgentGrid) at(c geom.Coord) column {
	if t := l.tiles[c]; t != nil {
		return *t
	}
	return column{}
}

// Touched yields the tiles whose objects have changed since the level was last saved, in no order.
func (l *AgentGrid) Touched() iter.Seq[geom.Coord] { return maps.Keys(l.touched) }

// Causes returns how a tile's objects have changed since the level was last saved, sorted and each once.
func (l *AgentGrid) Causes(c geom.Coord) []Cause {
	causes := slices.Clone(l.touched[c])
	slices.SortFunc(causes, func(a, b Cause) int { return cmp.Or(a.compare(b.Origin), cmp.Compare(a.Change, b.Change)) })
	return slices.Compact(causes)
}

// Key returns a tile's key and how many triangles it sees.
func (l *AgentGrid) Key(c geom.Coord) (key tile.Key, triangles int64) {
	var shapes []*tiling.Shape
	for s := range l.shapesAt(c) {
		shapes = append(shapes, &s.Shape)
	}
	share := l.at(c).share
	return l.layout.Key(c, share, shapes...), share.Count
}

// Origins returns the objects and shapes that a tile sees, sorted and each once.
func (l *AgentGrid) Origins(c geom.Coord) (origins []Origin) {
	for _, o := range l.at(c).objects {
		origins = append(origins, Origin{o.owner.fileName, o.name})
	}
	for s := range l.shapesAt(c) {
		origins = append(origins, s.Origin)
	}
	slices.SortFunc(origins, Origin.compare)
	return slices.Compact(origins)
}

func (a Origin) compare(b Origin) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Object, b.Object))
}

// Files returns the files that a tile sees, sorted and each once.
func (l *AgentGrid) Files(c geom.Coord) (files []string) {
	for _, o := range l.at(c).objects {
		if len(files) == 0 || files[len(files)-1] != o.owner.fileName {
			files = append(files, o.owner.fileName)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Fill overwrites job with the input of a tile that has been through [Tracker.Load]. Only a level with a budget can fail.
func (l *AgentGrid) Fill(job *tile.Input, c geom.Coord) error {
	l.layout.Start(job, c)
	job.Triangles = scratch.Resize(job.Triangles, int(l.at(c).share.Count))[:0]
	for _, o := range l.at(c).objects {
		if b := o.on(l.id); b.whole != nil {
			l.layout.Add(job, c, b.whole, o.placed.Mesh)
		} else if err := l.memory.read(job, c, b); err != nil {
			return err
		}
	}
	for s := range l.shapesAt(c) {
		l.layout.AddShape(job, c, &s.Shape)
	}
	return nil
}

// Provenance says where the parts of a job come from.
type Provenance struct {
	// Objects cover the job's triangles in order.
	Objects         []Contribution
	Brushes, Paints []ShapeOrigin
}

// Contribution is an object whose triangles in a job end before End.
type Contribution struct {
	*scene.Object
	End int
	// faces has the place in the object's mesh of each of them.
	faces []int
}

// SurfaceOf returns the finish of one of those triangles, given its place in the job.
func (c *Contribution) SurfaceOf(triangle int) (finish scene.SurfaceRun) {
	if face := c.faces[len(c.faces)-(c.End-triangle)]; face < len(c.Mesh.Triangles) { // or it is a crate's cap
		finish, _ = c.SurfaceAt(face)
	}
	return finish
}

// ShapeOrigin is a brush or a volume in the manifest.
type ShapeOrigin struct {
	Origin
	Line int
}

// Brushed reports whether a tile sees a brush.
func (l *AgentGrid) Brushed(c geom.Coord) bool {
	for s := range l.shapesAt(c) {
		if s.Brush {
			return true
		}
	}
	return false
}

// Trace is [AgentGrid.Fill] for a caller that must name what it finds. The level must have no budget.
func (l *AgentGrid) Trace(job *tile.Input, c geom.Coord) (p Provenance) {
	l.layout.Start(job, c)
	for _, o := range l.at(c).objects {
		l.layout.Add(job, c, o.on(l.id).whole, o.placed.Mesh)
		p.Objects = append(p.Objects, Contribution{o.placed, len(job.Triangles), o.on(l.id).whole.Faces(c)})
	}
	for s := range l.shapesAt(c) {
		l.layout.AddShape(job, c, &s.Shape)
		if s.Brush {
			p.Brushes = append(p.Brushes, ShapeOrigin{s.Origin, s.line})
		} else {
			p.Paints = append(p.Paints, ShapeOrigin{s.Origin, s.line})
		}
	}
	return p
}

func (l *AgentGrid) add(o *object, shares []tiling.TileHash) {
	for _, share := range shares {
		t := l.tiles[share.Coord]
		if t == nil {
			t = &column{}
			l.tiles[share.Coord] = t
		}
		t.share, t.objects = t.share.Add(share.PartialHash), append(t.objects, o)
	}
}

// remove takes away the shares of objects that are marked as gone, and then forgets them, once for each tile.
func (l *AgentGrid) remove(objects []*object) {
	left := map[geom.Coord]*column{}
	for _, o := range objects {
		if b := o.on(l.id); b != nil {
			for _, share := range b.Hashes {
				t := l.tiles[share.Coord]
				t.share, left[share.Coord] = t.share.Sub(share.PartialHash), t
			}
		}
	}
	for c, t := range left {
		if t.objects = slices.DeleteFunc(t.objects, func(o *object) bool { return o.gone }); len(t.objects) == 0 {
			delete(l.tiles, c)
		}
	}
}

// blame notes that an object has touched tiles.
func (l *AgentGrid) blame(o *object, change Change) {
	b := o.on(l.id)
	if b == nil {
		return
	}
	cause := Cause{Origin{o.owner.fileName, o.name}, change, false}
	for _, share := range b.Hashes {
		if causes := l.touched[share.Coord]; len(causes) == 0 || causes[len(causes)-1] != cause {
			l.touched[share.Coord] = append(causes, cause)
		}
	}
}
