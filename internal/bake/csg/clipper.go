package csg

import (
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Clipper applies brushes. The zero value is ready; it is scratch for one goroutine.
type Clipper struct {
	input *tile.Input
	// flags has every flag of the input's triangles, and applied is the input itself or out.
	flags   tile.TriangleFlags
	applied *tile.Input
	margin  int32
	brushes []brush
	// bodies holds the bodies of recent brushes, since the next tile is likely to see them too.
	bodies map[bodyKey]*body
	out    tile.Input
	// origins has, for each of out's triangles, the input's triangle that it came from, or -1 minus a brush's index.
	origins []int
	// clipped holds the triangles that a clip column has parts of, and replaced marks the triangles that any has parts of.
	clipped  map[[2]int]bool
	replaced []bool
	zone     zone
	// firstBarrier is the number of the applied triangles that are not barriers.
	firstBarrier int
	index        boxindex.Index
}

type bodyKey struct {
	form geom.Form
	half geom.Vec
	yaw  float64
}

// zone is the work on one clipColumn. All in it is relative to the clip column's low corner, and so the same in every tile.
type zone struct {
	*Clipper
	clipColumn int
	corner     geom.Point
	column     geom.Box
	brushes    []brush
	// triangles holds the triangles whose boxes meet the zone, and indices their places in the input.
	triangles []tile.Triangle
	indices   []int
}

// Apply returns the input with the surfaces that its brushes leave. The margin is the width of its padding. The lids
// of capped shells are left out. The result lasts until the next call, and may be the input itself.
func (c *Clipper) Apply(input *tile.Input, margin int32) *tile.Input {
	var flags tile.TriangleFlags
	for i := range input.Triangles {
		flags |= input.Triangles[i].Flags
	}
	c.input, c.applied, c.flags, c.brushes, c.margin = input, input, flags, c.brushes[:0], margin
	if len(input.Brushes) > 0 {
		c.applyBrushes()
	} else if flags&tile.Lid != 0 {
		c.copyInput()
	}
	c.firstBarrier = len(c.applied.Triangles)
	return c.applied
}

// startOutput makes out the applied input, with no triangles yet.
func (c *Clipper) startOutput() {
	triangles, clipColumns := c.out.Triangles[:0], c.out.ClipColumns[:0]
	c.out, c.applied, c.origins = *c.input, &c.out, c.origins[:0]
	c.out.Triangles, c.out.ClipColumns = triangles, clipColumns
}

func (c *Clipper) copyInput() {
	c.startOutput()
	for i, t := range c.input.Triangles {
		c.add(t, i)
	}
}

func (c *Clipper) applyBrushes() {
	c.prepare()
	input := c.input
	lines := ZoneLines(input.Settings.TileVoxels*geom.Voxel, c.margin)
	for j := 1; j < len(lines); j++ {
		for i := 1; i < len(lines); i++ {
			c.out.ClipColumns = append(c.out.ClipColumns, geom.GridBox{
				Min: geom.Point{X: lines[i-1], Y: -geom.MaxCoordinate, Z: lines[j-1]},
				Max: geom.Point{X: lines[i], Y: geom.MaxCoordinate, Z: lines[j]},
			})
			c.clipZone(len(c.out.ClipColumns))
		}
	}
	for i, t := range input.Triangles {
		if !c.replaced[i] {
			c.add(t, i)
			continue
		}
		for k, clipColumn := range c.out.ClipColumns {
			if !c.clipped[[2]int{i, k + 1}] && boxOf(&t).Meets(geom.Box{Min: clipColumn.Min.Vec(), Max: clipColumn.Max.Vec()}) {
				c.add(tile.Triangle{V: t.V, Flags: t.Flags.WithClipColumn(k + 1)}, i)
			}
		}
	}
}

// Origin says where one of the applied input's triangles came from: one of the given input's triangles, or else a brush.
func (c *Clipper) Origin(triangle int) (index int, fromBrush bool) {
	if c.applied == c.input {
		return triangle, false
	}
	origin := c.origins[triangle]
	return max(origin, -1-origin), origin < 0
}

func (c *Clipper) add(t tile.Triangle, origin int) {
	if t.Flags&tile.Lid == 0 {
		c.out.Triangles, c.origins = append(c.out.Triangles, t), append(c.origins, origin)
	}
}

func (c *Clipper) prepare() {
	const mostBodies = 64
	c.startOutput()
	c.clipped, c.replaced = map[[2]int]bool{}, make([]bool, len(c.input.Triangles))
	if c.bodies == nil || len(c.bodies) > mostBodies {
		c.bodies = map[bodyKey]*body{}
	}
	for i, b := range c.input.Brushes {
		key := bodyKey{b.Form, b.Half, b.Yaw}
		if c.bodies[key] == nil {
			c.bodies[key] = newBody(&b.Shape)
		}
		if min(b.Half[0], b.Half[1], b.Half[2]) > 0 {
			c.brushes = append(c.brushes, brush{b, c.bodies[key], i})
		}
	}
}

// ZoneLines returns, ascending, where any tile's padded column starts or ends within this one's.
func ZoneLines(side, margin int32) (lines []int32) {
	for border := -(2*margin/side + 1) * side; border-margin <= side+margin; border += side {
		for _, line := range [2]int32{border - margin, border + margin} {
			if -margin <= line && line <= side+margin {
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (c *Clipper) clipZone(clipColumn int) {
	z, volume := &c.zone, c.out.ClipColumns[clipColumn-1]
	z.Clipper, z.clipColumn, z.corner = c, clipColumn, geom.Point{X: volume.Min.X, Z: volume.Min.Z}
	z.column = moved(geom.Box{Min: volume.Min.Vec(), Max: volume.Max.Vec()}, z.corner.Vec().Scale(-1))
	z.brushes, z.triangles, z.indices = z.brushes[:0], z.triangles[:0], z.indices[:0]
	for _, b := range c.brushes {
		b.Center = b.Center.Sub(z.corner.Vec())
		if b.Touches(z.column) {
			z.brushes = append(z.brushes, b)
		}
	}
	if len(z.brushes) == 0 {
		return
	}
	for i, t := range c.input.Triangles {
		for k := range t.V {
			t.V[k].X, t.V[k].Z = t.V[k].X-z.corner.X, t.V[k].Z-z.corner.Z
		}
		if boxOf(&t).Meets(z.column) {
			z.triangles, z.indices = append(z.triangles, t), append(z.indices, i)
		}
	}
	for k := range z.triangles {
		z.clipTriangle(&z.triangles[k], z.indices[k])
	}
	for k := range z.brushes {
		z.addFaces(k)
	}
}

func boxOf(t *tile.Triangle) geom.Box {
	box := boxindex.OfTriangle(&t.V)
	return geom.Box{Min: box.Min.Vec(), Max: box.Max.Vec()}
}

// indexFaces puts in the index the applied triangles that have all of some flags.
func (c *Clipper) indexFaces(flags tile.TriangleFlags) {
	c.index.Reset()
	for i := range c.applied.Triangles {
		if t := &c.applied.Triangles[i]; t.Flags&flags == flags {
			c.index.Add(boxindex.OfTriangle(&t.V), i)
		}
	}
	c.index.Finish(-c.margin, c.applied.Settings.TileVoxels*geom.Voxel+c.margin)
}

// Corners returns the corners of a triangle, starting with the least.
func Corners(t *tile.Triangle) []geom.Vec {
	a, b, c := LeastFirst(t.V[0], t.V[1], t.V[2])
	return []geom.Vec{a.Vec(), b.Vec(), c.Vec()}
}

func (z *zone) clipTriangle(t *tile.Triangle, index int) {
	box := boxOf(t).Grown(flush)
	if !slices.ContainsFunc(z.brushes, func(b brush) bool { return b.Subtract && b.placedBox().Meets(box) }) {
		return
	}
	r := ring(Corners(t))
	if parts, cut := z.remains(r, r.normal(), z.brushes); cut {
		z.clipped[[2]int{index, z.clipColumn}], z.replaced[index] = true, true
		z.emit(parts, t.Flags, index)
	}
}

// remains returns what is left of a ring outside the subtracted brushes in a list.
func (z *zone) remains(r ring, normal geom.Vec, brushes []brush) (parts []ring, cut bool) {
	parts = []ring{r}
	for i := range brushes {
		b := &brushes[i]
		if !b.Subtract {
			continue
		}
		var next []ring
		for _, part := range parts {
			box := geom.BoxOf(part).Grown(flush)
			if !box.Meets(z.column) {
				continue
			}
			if outside, changed := part.without(b, normal, box); changed {
				next, cut = append(next, outside...), true
			} else {
				next = append(next, part)
			}
		}
		parts = next
	}
	return parts, cut
}

// addFaces adds an added brush's faces, or the walls of the hollow that a subtracted brush leaves.
func (z *zone) addFaces(k int) {
	b := &z.brushes[k]
	var hollow *cutFaces
	if b.Subtract {
		hollow = z.cutFacesOf(k)
	}
	for i := range b.faces {
		f := &b.faces[i]
		if !moved(f.box, b.Center).Grown(flush).Meets(z.column) {
			continue
		}
		normal, parts := f.normal, []ring{f.ring.moved(b.Center)}
		if z.isDugAway(k, parts[0]) {
			continue
		}
		if b.Subtract {
			normal, parts = f.normal.Scale(-1), z.walls(hollow, parts[0], f.normal)
		}
		var flags tile.TriangleFlags
		if surface.IsGround(&z.input.Settings, normal) {
			flags = tile.Walkable
		}
		for _, part := range parts {
			left, _ := z.remains(part, normal, z.brushes[k+1:])
			z.emit(left, flags, -1-b.index)
		}
	}
}

// isDugAway is a quick test for a face of a brush that is sure to leave nothing. In a tunnel of overlapping brushes,
// most do not.
func (z *zone) isDugAway(k int, r ring) bool {
	digs := func(b *brush) bool { return b.Subtract && r.isDeepIn(b, 2*flush) }
	for i := k + 1; i < len(z.brushes); i++ {
		if digs(&z.brushes[i]) {
			return true
		}
	}
	// A hollow has no walls in an earlier hollow, unless a brush between them has filled that.
	for i := k; i >= 0 && z.brushes[i].Subtract; i-- {
		if digs(&z.brushes[i]) {
			return true
		}
	}
	return false
}

// walls returns the parts of a brush's face that have solid just outside the brush, turned to face in.
func (z *zone) walls(hollow *cutFaces, r ring, outward geom.Vec) []ring {
	if r = r.moved(outward.Scale(flush)).within(z.column); r == nil {
		return nil
	}
	parts := hollow.solidParts(r, outward)
	for i := range parts {
		parts[i] = parts[i].moved(outward.Scale(-flush))
		slices.Reverse(parts[i])
	}
	return parts
}

func (z *zone) emit(parts []ring, flags tile.TriangleFlags, origin int) {
	place := func(v geom.Vec) geom.Point {
		p := v.Round()
		return geom.Point{X: p.X + z.corner.X, Y: p.Y, Z: p.Z + z.corner.Z}
	}
	for _, r := range parts {
		for k := 2; k < len(r); k++ {
			t := tile.Triangle{V: [3]geom.Point{place(r[0]), place(r[k-1]), place(r[k])}, Flags: flags.WithClipColumn(z.clipColumn)}
			// Ground that rounding has closed up leaves no more than a crack.
			if geom.BoxOf(r[k-1:k+1]).With(r[0]).Grown(1).Meets(z.column) && (flags&tile.Walkable == 0 || geom.Turn(t.V[0], t.V[1], t.V[2]) != 0) {
				z.add(t, origin)
			}
		}
	}
}
