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
	slope float64
	// blocked is set for walkable ground whose own area is Blocked.
	blocked bool
	// edges are nil until a search for open edges meets a walkable face.
	edges [3]*edge
}

// faceTraits let a search pass over the faces that it has no use for.
type faceTraits uint8

const (
	anyFace faceTraits = 0
	// walkableFace marks ground, and lyingFace a face that has area seen from above.
	walkableFace faceTraits = 1
	lyingFace    faceTraits = 2
)

// binned is all that a search needs to reject a triangle. Its box is relative to the column's corner.
type binned struct {
	box    geom.GridBox
	index  int32
	traits faceTraits
}

// columnTriangle is a triangle of a column.
type columnTriangle struct {
	tile.Triangle
	// search numbers the last search that found the triangle. Until one has, it has no face: most are never found.
	search int
}

// column is the geometry of one tile.
type column struct {
	corner    geom.Vec
	triangles []columnTriangle
	// faces has a place for each triangle.
	faces   []face
	bins    [][]binned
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
	c.corner, c.triangles, c.blocked = o.settings.grid.Global(coord, geom.Point{}).Vec(), c.triangles[:0], c.blocked[:0]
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
	sight := c.pointsIn(boxAround(geom.Vec{}, geom.Vec{float64(side), 0, float64(side)}, o.settings.sight(), math.Inf(-1), math.Inf(1)))
	for i := range input.Triangles {
		t := &input.Triangles[i]
		v := geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])
		v = cutTo(v, geom.GridBox{Max: geom.Point{X: side, Z: side}})
		if t.Flags.ClipColumn() > 0 {
			v = cutTo(v, input.ClipColumns[t.Flags.ClipColumn()-1])
		}
		if v.Min.X > v.Max.X || v.Min.Z > v.Max.Z || !v.Meets(sight) {
			continue
		}
		entry := binned{v, int32(len(c.triangles)), traitsOf(t)}
		for bin := range o.binsUnder(v) {
			c.bins[bin] = append(c.bins[bin], entry)
		}
		c.triangles = append(c.triangles, columnTriangle{Triangle: *t})
	}
	c.faces = slices.Grow(c.faces[:0], len(c.triangles))[:len(c.triangles)]
	c.blockedMeshes = slices.DeleteFunc(slices.Clone(input.MeshVolumes), func(v tile.MeshVolume) bool { return v.Area != tile.Blocked })
	for _, volume := range input.Volumes {
		if volume.Area == tile.Blocked {
			volume.Center, volume.Corners = volume.Center.Add(c.corner), slices.Clone(volume.Corners)
			c.blocked = append(c.blocked, volume.Shape)
		}
	}
}

func traitsOf(t *tile.Triangle) (traits faceTraits) {
	if t.Flags&tile.Walkable != 0 {
		traits |= walkableFace
	}
	if geom.Turn(t.V[0], t.V[1], t.V[2]) != 0 {
		traits |= lyingFace
	}
	return traits
}

// pointsIn returns the grid points in a box, relative to the column's corner. Along an axis that has none, Min is above Max.
func (c *column) pointsIn(box geom.Box) geom.GridBox {
	local := func(v float64, axis int) int32 {
		return int32(max(math.MinInt32, min(v-c.corner[axis], math.MaxInt32)))
	}
	low := func(axis int) int32 { return local(math.Ceil(box.Min[axis]), axis) }
	high := func(axis int) int32 { return local(math.Floor(box.Max[axis]), axis) }
	return geom.GridBox{Min: geom.Point{X: low(0), Y: low(1), Z: low(2)}, Max: geom.Point{X: high(0), Y: high(1), Z: high(2)}}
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
	f := face{corners: [3]geom.Vec{a, b, c}, box: box}
	if t.Flags&tile.Walkable != 0 {
		f.blocked = t.Flags.Area() == tile.Blocked
		const steepest = 2 // a tiny triangle's slope is noise
		if normal := b.Sub(a).Cross(c.Sub(a)); normal[1] != 0 {
			f.slope = min(steepest, flat(normal).Length()/math.Abs(normal[1]))
		}
	}
	return f
}

// binsUnder takes a box that is relative to a column's corner, and may end just before it starts.
func (o *obstacles) binsUnder(box geom.GridBox) iter.Seq[int] {
	across := o.binsAcross()
	bin := func(v int32) int { return max(0, min(across-1, int(v)/binSide)) }
	return func(yield func(int) bool) {
		for j := bin(min(box.Min.Z, box.Max.Z)); j <= bin(box.Max.Z); j++ {
			for i := bin(min(box.Min.X, box.Max.X)); i <= bin(box.Max.X); i++ {
				if !yield(j*across + i) {
					return
				}
			}
		}
	}
}

// near returns the faces with some traits whose boxes meet a box. The list lasts until the next call.
func (o *obstacles) near(box geom.Box, traits faceTraits) []*face {
	o.searches++
	o.found = o.found[:0]
	for coord := range o.settings.grid.TilesUnder(box) {
		c := o.column(coord)
		points := c.pointsIn(box)
		for bin := range o.binsUnder(points) {
			o.searchBin(c, c.bins[bin], points, traits)
		}
	}
	return o.found
}

func (o *obstacles) searchBin(c *column, bin []binned, points geom.GridBox, traits faceTraits) {
	for i := range bin {
		entry := &bin[i]
		if entry.traits&traits != traits || !entry.box.Meets(points) {
			continue
		}
		t := &c.triangles[entry.index]
		if t.search == 0 {
			box := geom.Box{Min: entry.box.Min.Vec().Add(c.corner), Max: entry.box.Max.Vec().Add(c.corner)}
			c.faces[entry.index] = newFace(&t.Triangle, c.corner, box)
		}
		if t.search != o.searches {
			t.search, o.found = o.searches, append(o.found, &c.faces[entry.index])
		}
	}
}
