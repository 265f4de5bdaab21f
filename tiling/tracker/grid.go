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
	// Layout must not be changed.
	Layout *tiling.Layout
	id     uint64
	// tiles holds the tiles that see geometry: a triangle, or an added brush.
	tiles  map[geom.Coord]*column
	shapes *tiling.ShapeIndex
	// volumes holds the mesh volumes, and volumesOf those of each placement that has any, by its key.
	volumes   tiling.VolumeIndex
	volumesOf map[string]placedVolumes
	// touched holds the tiles that objects have entered or left since the tracker was last saved, and why.
	touched map[geom.Coord][]Cause
	// blamed has the objects that are not yet entered in touched, which a first build never asks for.
	blamed []blamed
	memory *memory
}

// blamed is an object that has entered or left some tiles.
type blamed struct {
	tiles []tiling.TileHash
	cause Cause
}

// column is what one tile sees.
type column struct {
	sum     tiling.PartialHash
	objects []*object
	// brushes counts the added brushes.
	brushes int
}

// Cause is an object's part in a change to a tile.
type Cause struct {
	scene.Origin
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

// Len returns the number of tiles that see geometry: a triangle, or an added brush.
func (g *AgentGrid) Len() int { return len(g.tiles) }

// Has reports whether a tile sees geometry.
func (g *AgentGrid) Has(c geom.Coord) bool { return g.tiles[c] != nil }

// All yields the tiles that see geometry, in no order.
func (g *AgentGrid) All() iter.Seq[geom.Coord] { return maps.Keys(g.tiles) }

// at returns a tile's column, which is empty if it sees no geometry.
func (g *AgentGrid) at(c geom.Coord) column {
	if t := g.tiles[c]; t != nil {
		return *t
	}
	return column{}
}

// Touched yields the tiles whose objects have changed since the tracker was last saved, in no order.
func (g *AgentGrid) Touched() iter.Seq[geom.Coord] {
	g.enterBlamed()
	return maps.Keys(g.touched)
}

// Causes returns how a tile's objects have changed since the tracker was last saved, sorted and each once. Of several
// objects with one name, such as an entity's brushes, the last in the file stands for all.
func (g *AgentGrid) Causes(c geom.Coord) []Cause {
	g.enterBlamed()
	causes := slices.Clone(g.touched[c])
	slices.SortFunc(causes, compareCauses)
	return slices.CompactFunc(causes, func(a, b Cause) bool {
		a.Line = b.Line
		return a == b
	})
}

// Key returns a tile's key and how many triangles it sees.
func (g *AgentGrid) Key(c geom.Coord) (key tile.Key, triangles int64) {
	sum := g.at(c).sum
	for _, v := range g.volumes.At(g.Layout, c) {
		sum = sum.Add(g.Layout.VolumeHash(c, v))
	}
	return g.Layout.Key(c, sum, g.shapesAt(c)...), sum.Count
}

// Origins returns the objects and shapes that a tile sees, sorted and each once.
func (g *AgentGrid) Origins(c geom.Coord) (origins []scene.Origin) {
	for _, o := range g.at(c).objects {
		origins = append(origins, withoutLine(o.origin()))
	}
	for _, s := range g.shapesAt(c) {
		origins = append(origins, originOf(s))
	}
	for _, v := range g.volumes.At(g.Layout, c) {
		origins = append(origins, withoutLine(v.From))
	}
	slices.SortFunc(origins, compareOrigins)
	return slices.Compact(origins)
}

func compareOrigins(a, b scene.Origin) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Object, b.Object))
}

// Files returns the files that a tile sees, sorted and each once.
func (g *AgentGrid) Files(c geom.Coord) (files []string) {
	for _, o := range g.at(c).objects {
		if len(files) == 0 || files[len(files)-1] != o.owner.fileName {
			files = append(files, o.owner.fileName)
		}
	}
	for _, v := range g.volumes.At(g.Layout, c) {
		files = append(files, v.From.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Fill overwrites input with that of a tile that has been through [Tracker.Load]. Only a tracker with a budget can fail.
func (g *AgentGrid) Fill(input *tile.Input, c geom.Coord) error {
	g.Layout.Start(input, c)
	input.Triangles = scratch.Resize(input.Triangles, int(g.at(c).sum.Count))[:0]
	for _, o := range g.at(c).objects {
		if b := o.on(g.id); b.whole != nil {
			g.Layout.Add(input, c, b.whole, o.placed.Mesh)
		} else if err := g.memory.read(input, c, b); err != nil {
			return err
		}
	}
	for _, s := range g.shapesAt(c) {
		g.Layout.AddShape(input, c, s)
	}
	for _, v := range g.volumes.At(g.Layout, c) {
		g.Layout.AddVolume(input, c, v)
	}
	return nil
}

// Provenance says where the parts of an input come from.
type Provenance struct {
	// Objects cover the input's triangles in order.
	Objects []Contribution
	// Volumes has the mesh volumes last.
	Brushes, Volumes []scene.Origin
}

// Contribution is an object whose triangles in an input end before End.
type Contribution struct {
	*scene.Object
	End int
	// faces holds the index in the object's mesh of each of those triangles.
	faces []int
}

// SurfaceOf returns the surface run of one of those triangles, given its place in the input.
func (c *Contribution) SurfaceOf(triangle int) (surface scene.SurfaceRun) {
	if face := c.faces[len(c.faces)-(c.End-triangle)]; face < len(c.Mesh.Triangles) { // or it is a crate's cap
		surface, _ = c.SurfaceAt(face)
	}
	return surface
}

// Brushed reports whether a tile sees a brush.
func (g *AgentGrid) Brushed(c geom.Coord) bool {
	return slices.ContainsFunc(g.shapesAt(c), func(s *tiling.Shape) bool { return s.Brush })
}

// Trace is [AgentGrid.Fill] for a caller that must name what it finds. The tracker must have no budget.
func (g *AgentGrid) Trace(input *tile.Input, c geom.Coord) (p Provenance) {
	_ = g.Fill(input, c) // nothing has been spilled
	end := 0
	for _, o := range g.at(c).objects {
		faces := o.on(g.id).whole.Faces(c)
		end += len(faces)
		p.Objects = append(p.Objects, Contribution{o.placed, end, faces})
	}
	for _, s := range g.shapesAt(c) {
		if s.Brush {
			p.Brushes = append(p.Brushes, s.From)
		} else {
			p.Volumes = append(p.Volumes, s.From)
		}
	}
	for _, v := range g.volumes.At(g.Layout, c) {
		p.Volumes = append(p.Volumes, v.From)
	}
	return p
}

// column returns a tile's column, which it makes if need be.
func (g *AgentGrid) column(c geom.Coord) *column {
	t := g.tiles[c]
	if t == nil {
		t = &column{}
		g.tiles[c] = t
	}
	return t
}

func (g *AgentGrid) dropIfEmpty(c geom.Coord) {
	if t := g.tiles[c]; len(t.objects)+t.brushes == 0 {
		delete(g.tiles, c)
	}
}

func (g *AgentGrid) add(o *object, hashes []tiling.TileHash) {
	for _, hash := range hashes {
		t := g.column(hash.Coord)
		t.sum, t.objects = t.sum.Add(hash.PartialHash), append(t.objects, o)
	}
}

// remove takes away the hashes of objects that are marked as gone, and then forgets them, once for each tile.
func (g *AgentGrid) remove(objects []*object) {
	left := map[geom.Coord]*column{}
	for _, o := range objects {
		if b := o.on(g.id); b != nil {
			for _, hash := range b.Hashes {
				t := g.tiles[hash.Coord]
				t.sum, left[hash.Coord] = t.sum.Sub(hash.PartialHash), t
			}
		}
	}
	for c, t := range left {
		t.objects = slices.DeleteFunc(t.objects, func(o *object) bool { return o.gone })
		g.dropIfEmpty(c)
	}
}

// blame notes that an object has touched tiles.
func (g *AgentGrid) blame(o *object, cause Cause) {
	if b := o.on(g.id); b != nil {
		g.blamed = append(g.blamed, blamed{b.Hashes, cause})
	}
}

func (g *AgentGrid) enterBlamed() {
	for _, b := range g.blamed {
		for _, hash := range b.tiles {
			g.touch(hash.Coord, b.cause)
		}
	}
	g.blamed = nil
}

func (g *AgentGrid) touch(c geom.Coord, cause Cause) {
	if causes := g.touched[c]; len(causes) == 0 || causes[len(causes)-1] != cause {
		g.touched[c] = append(causes, cause)
	}
}
