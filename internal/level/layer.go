package level

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"navwatch/internal/geom"
	"navwatch/tiling"
)

// Layer is the level's tiles on one layout.
type Layer struct {
	layout *tiling.Layout
	id     uint64
	tiles  map[geom.Coord]*column
	// touched holds the tiles that objects have entered or left since the level was last saved, and why.
	touched map[geom.Coord][]Cause
}

// column is what one tile sees.
type column struct {
	share   tiling.Share
	objects []*object
}

// Origin names an object. Object is empty if its file gives it no name.
type Origin struct{ File, Object string }

// Cause is an object's part in a change to a tile.
type Cause struct {
	Origin
	Change Change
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
func (l *Layer) ID() uint64 { return l.id }

// Grid returns the layer's grid.
func (l *Layer) Grid() geom.Grid { return l.layout.Grid }

// Len returns the number of tiles that see a triangle.
func (l *Layer) Len() int { return len(l.tiles) }

// Has reports whether a tile sees a triangle.
func (l *Layer) Has(c geom.Coord) bool { return l.tiles[c] != nil }

// All yields the tiles that see a triangle, in no order.
func (l *Layer) All() iter.Seq[geom.Coord] { return maps.Keys(l.tiles) }

// Touched yields the tiles whose objects have changed since the level was last saved, in no order.
func (l *Layer) Touched() iter.Seq[geom.Coord] { return maps.Keys(l.touched) }

// Causes returns how a tile's objects have changed since the level was last saved, sorted and each once.
func (l *Layer) Causes(c geom.Coord) []Cause {
	causes := slices.Clone(l.touched[c])
	slices.SortFunc(causes, func(a, b Cause) int { return cmp.Or(a.compare(b.Origin), cmp.Compare(a.Change, b.Change)) })
	return slices.Compact(causes)
}

// Key returns a tile's key and how many triangles it sees.
func (l *Layer) Key(c geom.Coord) (key tiling.Key, triangles int64) {
	t := l.tiles[c]
	return l.layout.Key(c, t.share), t.share.Count
}

// Origins returns the objects that a tile sees, sorted and each once.
func (l *Layer) Origins(c geom.Coord) (origins []Origin) {
	for _, o := range l.tiles[c].objects {
		origins = append(origins, Origin{o.owner.fileName, o.name})
	}
	slices.SortFunc(origins, Origin.compare)
	return slices.Compact(origins)
}

func (a Origin) compare(b Origin) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Object, b.Object))
}

// Files returns the files that a tile sees, sorted and each once.
func (l *Layer) Files(c geom.Coord) (files []string) {
	for _, o := range l.tiles[c].objects {
		if len(files) == 0 || files[len(files)-1] != o.owner.fileName {
			files = append(files, o.owner.fileName)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Fill overwrites job with the input of a tile that has been through [Level.Load].
func (l *Layer) Fill(job *geom.Job, c geom.Coord) {
	l.layout.Start(job, c)
	for _, o := range l.tiles[c].objects {
		l.layout.Add(job, c, o.on(l.id).whole, o.placed.Mesh)
	}
}

func (l *Layer) add(o *object, shares []tiling.TileShare) {
	for _, share := range shares {
		t := l.tiles[share.Coord]
		if t == nil {
			t = &column{}
			l.tiles[share.Coord] = t
		}
		t.share, t.objects = t.share.Add(share.Share), append(t.objects, o)
	}
}

// remove takes away the shares of objects that are marked as gone, and then forgets them, once for each tile.
func (l *Layer) remove(objects []*object) {
	left := map[geom.Coord]*column{}
	for _, o := range objects {
		if b := o.on(l.id); b != nil {
			for _, share := range b.Shares {
				t := l.tiles[share.Coord]
				t.share, left[share.Coord] = t.share.Sub(share.Share), t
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
func (l *Layer) blame(o *object, change Change) {
	b := o.on(l.id)
	if b == nil {
		return
	}
	cause := Cause{Origin{o.owner.fileName, o.name}, change}
	for _, share := range b.Shares {
		if causes := l.touched[share.Coord]; len(causes) == 0 || causes[len(causes)-1] != cause {
			l.touched[share.Coord] = append(causes, cause)
		}
	}
}
