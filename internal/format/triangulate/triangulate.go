// Package triangulate cuts the faces of a file into triangles.
package triangulate

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/scratch"
)

// Triangulator cuts polygons into triangles by clipping ears (Meisters, 1975). A polygon of n corners always gives
// n-2 triangles with the same boundary, even one that crosses itself, so that a closed mesh stays closed. It serves one
// goroutine.
type Triangulator struct {
	Pool *parallel.Pool
	// Vertex returns the position that an index stands for.
	Vertex func(index uint32) *geom.Vec
	ring   []corner
	// dents are the corners that were not convex at the start, by u. Only they can lie inside an ear.
	dents []*corner
}

// corner is a polygon's vertex, projected so that the polygon runs counter-clockwise.
type corner struct {
	index          uint32
	position       *geom.Vec
	u, v           float64
	previous, next *corner
	clipped        bool
}

func turn(a, b, c *corner) float64 {
	return float64((b.u-a.u)*(c.v-a.v)) - float64((b.v-a.v)*(c.u-a.u))
}

func (c *corner) turn() float64 { return turn(c.previous, c, c.next) }

func (c *corner) at(other *corner) bool { return c.u == other.u && c.v == other.v }

// AppendFan appends a polygon as the fan about its first corner, which needs no positions.
func AppendFan(triangles [][3]uint32, corners []uint32) [][3]uint32 {
	for i := 2; i < len(corners); i++ {
		triangles = append(triangles, [3]uint32{corners[0], corners[i-1], corners[i]})
	}
	return triangles
}

// Redo replaces a fan by a proper triangulation of its boundary. The fan of a convex polygon stays.
func (t *Triangulator) Redo(fan [][3]uint32) error {
	t.project(fan)
	t.dents = t.dents[:0]
	for i := range t.ring {
		if c := &t.ring[i]; c.turn() <= 0 {
			t.dents = append(t.dents, c)
		}
	}
	if len(t.dents) == 0 {
		return nil
	}
	slices.SortFunc(t.dents, func(a, b *corner) int { return cmp.Compare(a.u, b.u) })
	c := &t.ring[1]
	for done, hopeless := 0, false; done < len(fan); done++ {
		if len(fan) > 64 && t.Pool.Err() != nil {
			return t.Pool.Err()
		}
		if !hopeless {
			c, hopeless = t.nextEar(c)
		}
		fan[done] = [3]uint32{c.previous.index, c.index, c.next.index}
		c.previous.next, c.next.previous, c.clipped = c.next, c.previous, true
		c = c.next.next // going on from c.next would make a fan of slivers
	}
	return nil
}

// project fills the ring, dropping the axis along which the polygon's area is greatest.
func (t *Triangulator) project(fan [][3]uint32) {
	t.ring = scratch.Resize(t.ring, len(fan)+2)
	take := func(i int, index uint32) *geom.Vec {
		c := &t.ring[i]
		c.index, c.position, c.clipped = index, t.Vertex(index), false
		return c.position
	}
	origin := *take(0, fan[0][0])
	var normal geom.Vec
	last := take(1, fan[0][1]).Sub(origin)
	for i, triangle := range fan {
		next := take(i+2, triangle[2]).Sub(origin)
		normal, last = normal.Add(last.Cross(next)), next
	}
	axis := 0
	for other := range normal {
		if math.Abs(normal[other]) > math.Abs(normal[axis]) {
			axis = other
		}
	}
	u, v := (axis+1)%3, (axis+2)%3
	if normal[axis] < 0 {
		u, v = v, u
	}
	previous := &t.ring[len(t.ring)-1]
	for i := range t.ring {
		c := &t.ring[i]
		c.u, c.v, c.previous, previous.next = c.position[u], c.position[v], previous, c
		previous = c
	}
}

// nextEar returns the first corner from start on that can be clipped, or failing that one whose triangle is a line.
func (t *Triangulator) nextEar(start *corner) (ear *corner, hopeless bool) {
	var straight *corner
	for c := start; ; {
		switch area := c.turn(); {
		case c.at(c.next) || c.at(c.previous) || c.next.at(c.previous), area > 0 && t.isEmpty(c.previous, c, c.next):
			return c, false
		case area == 0:
			straight = c
		}
		if c = c.next; c == start {
			return cmp.Or(straight, start), straight == nil
		}
	}
}

// isEmpty reports whether the boundary stays out of a triangle. It may pass through the triangle's own corners again,
// as it does at the ends of the bridge to a hole.
func (t *Triangulator) isEmpty(a, b, c *corner) bool {
	first, _ := slices.BinarySearchFunc(t.dents, min(a.u, b.u, c.u), func(d *corner, u float64) int { return cmp.Compare(d.u, u) })
	last := max(a.u, b.u, c.u)
	for _, d := range t.dents[first:] {
		if d.u > last {
			break
		}
		if !d.clipped && turn(c, a, d) >= -roundingOf(c, a) && turn(a, b, d) >= 0 && turn(b, c, d) >= 0 &&
			!d.at(a) && !d.at(b) && !d.at(c) {
			return false
		}
	}
	return true
}

// roundingOf bounds the turn of a corner that lies on a diagonal as the file's decimals have it, but not in binary.
func roundingOf(a, b *corner) float64 {
	du, dv := b.u-a.u, b.v-a.v
	return float64(1e-9 * (float64(du*du) + float64(dv*dv)))
}
