// Package triangulate cuts the faces of a file into triangles.
package triangulate

import (
	"math"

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
	// dents are the corners that were not convex at the start. Only they can lie inside an ear.
	dents dentTree
	// untried holds the corners that may be ears. Each of the others stays no ear until a neighbour, or the dent that
	// blocks it, is clipped.
	untried cornerQueue
}

// corner is a polygon's vertex, projected so that the polygon runs counter-clockwise.
type corner struct {
	index          uint32
	position       *geom.Vec
	u, v           float64
	previous, next *corner
	clipped        bool
	// place is the corner's index in the ring, and slot its index in the queue, or -1.
	place, slot int
	// diagonal is the squared length of the cut that would clip the corner.
	diagonal float64
	// blocks lists the corners whose triangles this dent has been found in.
	blocks []*corner
}

func turn(a, b, c *corner) float64 {
	return float64((b.u-a.u)*(c.v-a.v)) - float64((b.v-a.v)*(c.u-a.u))
}

func (c *corner) turn() float64 { return turn(c.previous, c, c.next) }

func (c *corner) at(other *corner) bool { return c.u == other.u && c.v == other.v }

// repeats reports whether two corners of c's triangle are in one place.
func (c *corner) repeats() bool { return c.at(c.next) || c.at(c.previous) || c.next.at(c.previous) }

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
	dents := t.dents.corners[:0]
	for i := range t.ring {
		if c := &t.ring[i]; c.turn() <= 0 {
			dents = append(dents, c)
		}
	}
	if len(dents) == 0 {
		return nil
	}
	t.dents.build(dents)
	t.untried.reset(t.ring)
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
		t.untried.add(c.previous, c.next)
		t.untried.add(c.blocks...)
		c = c.next.next // a hopeless polygon would become a fan of slivers from c.next
	}
	return nil
}

// project fills the ring, dropping the axis along which the polygon's area is greatest.
func (t *Triangulator) project(fan [][3]uint32) {
	t.ring = scratch.Resize(t.ring, len(fan)+2)
	take := func(i int, index uint32) *geom.Vec {
		c := &t.ring[i]
		c.index, c.position, c.clipped, c.blocks = index, t.Vertex(index), false, c.blocks[:0]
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

// nextEar returns the ear with the shortest diagonal, or failing that a corner before start whose triangle is a line.
// Short diagonals make no slivers, whose length would make each search for dents long too.
func (t *Triangulator) nextEar(start *corner) (ear *corner, hopeless bool) {
	for c := t.untried.take(); c != nil; c = t.untried.take() {
		if c.repeats() {
			return c, false
		}
		if c.turn() > 0 {
			dent := t.dents.within(c.previous, c, c.next)
			if dent == nil {
				return c, false
			}
			dent.blocks = append(dent.blocks, c)
		}
	}
	for c := start.previous; ; c = c.previous {
		if c.turn() == 0 {
			return c, false
		}
		if c == start {
			return start, true
		}
	}
}
