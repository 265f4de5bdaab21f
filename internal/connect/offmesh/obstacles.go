package offmesh

import (
	"iter"
	"math"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// binSide is the side of the squares by which a tile's faces are found: about the length of a link.
const binSide = 8 * geom.Voxel

// face is one of the level's triangles.
type face struct {
	corners [3]geom.Vec
	// box bounds the part that counts: that within its tile, and within its clip column if it has one.
	box geom.Box
	// slope is the rise of walkable ground over a unit of length, and zero for any other face.
	slope    float64
	walkable bool
	// edges are nil until a search for open edges meets a walkable face.
	edges [3]*edge
	// search numbers the last search that found the face.
	search int
}

// column is the geometry of one tile.
type column struct {
	corner  geom.Vec
	faces   []face
	bins    [][]int32
	blocked []geom.Shape
	// blockedMeshes are relative to the corner.
	blockedMeshes []tile.MeshVolume
	// seen is false for the empty column of a tile that is not among the surroundings.
	seen bool
}

// obstacles is the level's geometry around one tile, with the brushes applied. It reads a tile when it is first asked
// about, and is scratch that lasts from one tile to the next.
type obstacles struct {
	settings   *Settings
	around     Surroundings
	columns    map[geom.Coord]*column
	spare      []*column
	input      tile.Input
	clipper    csg.Clipper
	searches   int
	found      []*face
	part, half []geom.Vec
	// edges holds those of the faces that searches have met, by their ends, and probes the answers of mayBeLedge.
	edges  map[[2]geom.Point]*edge
	probes map[probeKey]bool
	open   []*edge
}

func (o *obstacles) reset(s *Settings, around Surroundings) {
	for _, c := range o.columns {
		o.spare = append(o.spare, c)
	}
	o.settings, o.around, o.columns = s, around, map[geom.Coord]*column{}
	o.edges, o.probes = map[[2]geom.Point]*edge{}, map[probeKey]bool{}
}

// see takes other surroundings of the same tile, and keeps the columns that they share with the last.
func (o *obstacles) see(around Surroundings) {
	o.around = around
	for coord, c := range o.columns {
		if c.seen != (around.Tiles[coord] != nil) {
			o.spare = append(o.spare, c)
			delete(o.columns, coord)
		}
	}
}

func (o *obstacles) binsAcross() int { return int(o.settings.grid.TileUnits())/binSide + 1 }

func (o *obstacles) column(coord geom.Coord) *column {
	c := o.columns[coord]
	if c != nil {
		return c
	}
	if last := len(o.spare) - 1; last >= 0 {
		c, o.spare = o.spare[last], o.spare[:last]
	} else {
		c = &column{}
	}
	count := o.binsAcross() * o.binsAcross()
	c.corner, c.faces, c.blocked = o.settings.grid.Global(coord, geom.Point{}).Vec(), c.faces[:0], c.blocked[:0]
	c.blockedMeshes = nil
	c.bins = slices.Grow(c.bins[:0], count)[:count]
	for i := range c.bins {
		c.bins[i] = c.bins[i][:0]
	}
	o.columns[coord] = c
	if c.seen = o.around.Tiles[coord] != nil; c.seen {
		o.around.Fill(&o.input, coord)
		o.read(c, o.clipper.Apply(&o.input, o.settings.margin))
	}
	return c
}

func (o *obstacles) read(c *column, input *tile.Input) {
	side := o.settings.grid.TileUnits()
	sight := boxAround(geom.Vec{}, geom.Vec{float64(side), 0, float64(side)}, o.settings.sight(), math.Inf(-1), math.Inf(1))
	for i := range input.Triangles {
		t := &input.Triangles[i]
		v := geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])
		v = cutTo(v, geom.GridBox{Max: geom.Point{X: side, Z: side}})
		if t.Flags.ClipColumn() > 0 {
			v = cutTo(v, input.ClipColumns[t.Flags.ClipColumn()-1])
		}
		box := geom.Box{Min: v.Min.Vec().Add(c.corner), Max: v.Max.Vec().Add(c.corner)}
		if box.Empty() || !box.Meets(sight) {
			continue
		}
		for bin := range o.binsUnder(c, box) {
			c.bins[bin] = append(c.bins[bin], int32(len(c.faces)))
		}
		c.faces = append(c.faces, newFace(t, c.corner, box))
	}
	c.blockedMeshes = slices.DeleteFunc(slices.Clone(input.MeshVolumes), func(v tile.MeshVolume) bool { return v.Area != tile.Blocked })
	for _, volume := range input.Volumes {
		if volume.Area == tile.Blocked {
			volume.Center, volume.Corners = volume.Center.Add(c.corner), slices.Clone(volume.Corners)
			c.blocked = append(c.blocked, volume.Shape)
		}
	}
}

// cutTo cuts a box to a column, and leaves its heights alone.
func cutTo(v, column geom.GridBox) geom.GridBox {
	v.Min.X, v.Min.Z = max(v.Min.X, column.Min.X), max(v.Min.Z, column.Min.Z)
	v.Max.X, v.Max.Z = min(v.Max.X, column.Max.X), min(v.Max.Z, column.Max.Z)
	return v
}

func newFace(t *tile.Triangle, corner geom.Vec, box geom.Box) face {
	a, b, c := t.V[0].Vec().Add(corner), t.V[1].Vec().Add(corner), t.V[2].Vec().Add(corner)
	// Rounding must not depend on which corner came first.
	for slices.Compare(a[:], b[:]) > 0 || slices.Compare(a[:], c[:]) > 0 {
		a, b, c = b, c, a
	}
	f := face{corners: [3]geom.Vec{a, b, c}, box: box, walkable: t.Flags&tile.Walkable != 0}
	if f.walkable {
		const steepest = 2 // a tiny triangle's slope is noise
		if normal := b.Sub(a).Cross(c.Sub(a)); normal[1] != 0 {
			f.slope = min(steepest, flat(normal).Length()/math.Abs(normal[1]))
		}
	}
	return f
}

func (o *obstacles) binsUnder(c *column, box geom.Box) iter.Seq[int] {
	across := o.binsAcross()
	bin := func(v geom.Vec, axis int) int { return max(0, min(across-1, int(v[axis]-c.corner[axis])/binSide)) }
	return func(yield func(int) bool) {
		for j := bin(box.Min, 2); j <= bin(box.Max, 2); j++ {
			for i := bin(box.Min, 0); i <= bin(box.Max, 0); i++ {
				if !yield(j*across + i) {
					return
				}
			}
		}
	}
}

// near returns the faces whose boxes meet a box. The list lasts until the next call.
func (o *obstacles) near(box geom.Box) []*face {
	o.searches++
	o.found = o.found[:0]
	for coord := range o.settings.grid.TilesUnder(box) {
		c := o.column(coord)
		for bin := range o.binsUnder(c, box) {
			for _, i := range c.bins[bin] {
				if f := &c.faces[i]; f.search != o.searches && f.box.Meets(box) {
					f.search = o.searches
					o.found = append(o.found, f)
				}
			}
		}
	}
	return o.found
}
