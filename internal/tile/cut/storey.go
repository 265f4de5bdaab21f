package cut

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// aim makes a shape the present one, and reports whether it blocks any of the tile's ground.
func (c *cutter) aim(shape *Shape, grid geom.Grid) bool {
	origin, side := grid.Global(c.stored.Coord, geom.Point{}), grid.TileUnits()
	c.outline = c.outline[:0]
	for _, p := range shape.Outline {
		c.outline = append(c.outline, geom.Point{X: p.X - origin.X, Z: p.Z - origin.Z})
	}
	c.boundOutline()
	if min(c.box.Min.X, c.box.Min.Z) < -side || max(c.box.Max.X, c.box.Max.Z) > 2*side {
		c.cropOutline(float64(side))
	}
	c.box.Min.Y, c.box.Max.Y = shape.Box.Min.Y, shape.Box.Max.Y
	some, partly := c.findBlocked()
	if partly {
		some = c.narrowToHeights()
	}
	return some && len(c.outline) >= 3
}

func (c *cutter) boundOutline() {
	c.box = geom.Nowhere
	for _, p := range c.outline {
		c.box = c.box.With(p)
	}
}

// cropOutline keeps the part of the outline that is near the tile, so that no product overflows.
func (c *cutter) cropOutline(side float64) {
	var polygon []geom.Vec
	for _, p := range c.outline {
		polygon = append(polygon, p.Vec())
	}
	for _, axis := range [2]int{0, 2} {
		polygon = geom.ClipAxis(nil, geom.ClipAxis(nil, polygon, axis, -side, 1), axis, 2*side, -1)
	}
	c.outline = c.outline[:0]
	for _, v := range polygon {
		c.outline = append(c.outline, v.Round())
	}
	c.outline = geom.HullXZ(c.outline)
	c.boundOutline()
}

// nearbyTriangle is a detail triangle that may be over or under the present shape.
type nearbyTriangle struct {
	vertices [3]int32
	polygon  int32
}

// findBlocked marks the polygons that have a triangle in the shape's box. It reports whether there is one, and whether
// one also has ground above or below the box.
func (c *cutter) findBlocked() (some, partly bool) {
	t := c.stored.Tile
	c.blocked, c.nearby = append(c.blocked[:0], make([]bool, len(t.Polygons))...), c.nearby[:0]
	c.heights = [2]int32{math.MaxInt32, math.MinInt32}
	for i := range int32(len(t.Polygons)) {
		p, beyond := &t.Polygons[i], false
		heights := c.heights
		if !overlap(&c.faces[i].box, &c.box) || c.stored.Stitch.Islands[p.Island].Dropped {
			continue
		}
		for _, v := range t.TrianglesOf(p) {
			if box := geom.BoxOfTriangle(&t.Vertices[v[0]], &t.Vertices[v[1]], &t.Vertices[v[2]]); overlap(&box, &c.box) {
				c.blocked[i], c.nearby = c.blocked[i] || box.Meets(c.box), append(c.nearby, nearbyTriangle{v, i})
				heights = [2]int32{min(heights[0], box.Min.Y), max(heights[1], box.Max.Y)}
				beyond = beyond || box.Min.Y < c.box.Min.Y || box.Max.Y > c.box.Max.Y
			}
		}
		if c.blocked[i] {
			some, partly, c.heights = true, partly || beyond, heights
		}
	}
	return some, partly
}

// narrowToHeights is for stairs and slopes that lead under or over the shape. It shrinks the outline to the hull of the
// ground that is at a blocked height, and reports whether there is any.
func (c *cutter) narrowToHeights() bool {
	t, low, high := c.stored.Tile, float64(c.box.Min.Y), float64(c.box.Max.Y)
	var points []geom.Point
	var below, within []geom.Vec
	var scratch [2][16]geom.Vec
	narrower := false
	for i := range t.Polygons {
		if !c.blocked[i] {
			continue
		}
		count, beyond := len(points), false
		for _, triangle := range t.TrianglesOf(&t.Polygons[i]) {
			part := clip(t.Vertices, triangle, c.outline, scratch[0][:0], scratch[1][:0])
			beyond = beyond || slices.ContainsFunc(part, func(v geom.Vec) bool { return v[1] < low || v[1] > high })
			below = geom.ClipAxis(below[:0], part, 1, high, -1)
			within = geom.ClipAxis(within[:0], below, 1, low, 1)
			for _, v := range within {
				points = append(points, v.XZ().Round())
			}
		}
		c.blocked[i] = len(points) > count
		narrower = narrower || c.blocked[i] && beyond
	}
	if narrower {
		// Detail triangles may end a unit short of a wall, and the points are rounded. No gap must be left there.
		const spare = 2
		var grown []geom.Point
		for _, p := range geom.HullXZ(points) {
			for k := range int32(4) {
				grown = append(grown, geom.Point{X: p.X - spare + 2*spare*(k%2), Z: p.Z - spare + 2*spare*(k/2)})
			}
		}
		c.outline = geom.HullXZ(grown)
		c.boundOutline()
	}
	return len(points) > 0
}

// addVertex adds a point of the outline on a stored polygon's ground.
func (c *cutter) addVertex(source int32, at geom.Point) int32 {
	at.Y = c.heightAt(source, at)
	c.vertices = append(c.vertices, at)
	return int32(len(c.vertices) - 1)
}

func (c *cutter) heightAt(source int32, at geom.Point) (height int32) {
	if c.heights[0] == c.heights[1] {
		return c.heights[0]
	}
	t, best := c.stored.Tile, math.Inf(-1)
	for i := 0; i < len(c.nearby) && best < 0; i++ {
		if c.nearby[i].polygon != source {
			continue
		}
		v := &c.nearby[i].vertices
		a, b, d := t.Vertices[v[0]], t.Vertices[v[1]], t.Vertices[v[2]]
		forA, forB, forD := geom.Turn(b, d, at), geom.Turn(d, a, at), geom.Turn(a, b, at)
		// Near a slanting edge the point may be just outside all triangles.
		depth := float64(min(forA, forB, forD)) / float64(max(1, forA+forB+forD))
		if depth <= best {
			continue
		}
		forA, forB, forD = max(0, forA), max(0, forB), max(0, forD)
		rise := (float64(float64(forB)*float64(b.Y-a.Y)) + float64(float64(forD)*float64(d.Y-a.Y))) / float64(max(1, forA+forB+forD))
		best, height = depth, a.Y+int32(math.Floor(rise+0.5))
	}
	return height
}
