package cut

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// fill covers the ground to the left of some edges with convex faces. The edges meet only at their ends, and may
// surround holes. It triangulates the ground by an advancing front, and merges the triangles across the longest
// diagonals first (Hertel and Mehlhorn, 1983).
func (c *cutter) fill(boundary []int32, source int32, labels []int32) {
	c.front = c.front[:0]
	for _, e := range boundary {
		// Where rounding has left no ground between two edges, the faces beyond them meet.
		if other := c.takeFromFront(c.end(e), c.start(e)); other != none {
			c.link(c.edges[e].twin, c.edges[other].twin)
		} else {
			c.addToFront(e)
		}
	}
	for len(c.front) > 0 {
		base := c.front[len(c.front)-1]
		c.front = c.front[:len(c.front)-1]
		apex := c.apexOver(base.from, base.to)
		if apex == none { // only a damaged tile has a polygon that is not convex
			c.link(c.edges[base.edge].twin, wall)
			continue
		}
		second := c.side(c.edges[base.edge].to, apex)
		c.addTriangle(base.edge, second, c.side(apex, c.edges[base.edge].from))
	}
	length := func(edge int32) int64 { return progress(c.start(edge), c.end(edge), c.end(edge)) }
	slices.SortStableFunc(c.diagonals, func(a, b int32) int { return cmp.Compare(length(b), length(a)) })
	c.merge(source, labels)
}

func (c *cutter) addTriangle(first, second, third int32) {
	a, b, d := &c.edges[first], &c.edges[second], &c.edges[third]
	a.next, b.next, d.next = second, third, first
	a.previous, b.previous, d.previous = third, first, second
	a.face, b.face, d.face = none, none, none
	c.made = append(c.made, first, second, third)
}

// addDiagonal adds an edge and its twin.
func (c *cutter) addDiagonal(from, to int32) int32 {
	edge := c.addEdge(from, to)
	c.link(edge, c.addEdge(to, from))
	c.diagonals = append(c.diagonals, edge)
	return edge
}

// merge makes faces of the new triangles, with as few of the diagonals as it can, taken in order.
func (c *cutter) merge(source int32, labels []int32) {
	for _, edge := range c.diagonals {
		c.mergeAcross(edge)
	}
	for _, edge := range c.made {
		if e := &c.edges[edge]; e.face == none && e.next != none {
			c.addFace(edge, source, labels)
		}
	}
	c.diagonals, c.made = c.diagonals[:0], c.made[:0]
}

// frontEdge has ground to its left that is still to be covered.
type frontEdge struct {
	from, to geom.Point
	edge     int32
	// hidden marks the start as no apex for the present triangle.
	hidden bool
}

func (c *cutter) addToFront(edge int32) {
	c.front = append(c.front, frontEdge{from: c.start(edge), to: c.end(edge), edge: edge})
}

// takeFromFront removes the edge between two places, and returns it or none.
func (c *cutter) takeFromFront(from, to geom.Point) int32 {
	for i := range c.front {
		if f := &c.front[i]; samePlace(f.from, from) && samePlace(f.to, to) {
			edge, last := f.edge, len(c.front)-1
			c.front[i], c.front = c.front[last], c.front[:last]
			return edge
		}
	}
	return none
}

// side returns a triangle's edge: one from the front, or else a new diagonal, whose twin joins the front.
func (c *cutter) side(from, to int32) int32 {
	a, b := c.vertices[from], c.vertices[to]
	edge := c.takeFromFront(a, b)
	if edge == none {
		edge = c.addDiagonal(from, to)
		c.addToFront(c.edges[edge].twin)
	}
	return edge
}

// apexOver returns the vertex that makes an empty triangle with an edge, and sees it under the widest angle.
func (c *cutter) apexOver(a, b geom.Point) int32 {
	for first := true; ; first = false {
		best, least := none, math.Inf(1)
		for i := range c.front {
			f := &c.front[i]
			f.hidden = f.hidden && !first
			if turn := geom.Turn(a, b, f.from); turn > 0 && !f.hidden {
				if cotangent := float64(progress(f.from, a, b)) / float64(turn); cotangent < least {
					best, least = i, cotangent
				}
			}
		}
		if best == none {
			return none
		}
		if c.empty(a, b, c.front[best].from) {
			return c.edges[c.front[best].edge].from
		}
		c.front[best].hidden = true
	}
}

// empty reports whether the front stays out of a triangle that stands on one of its edges.
func (c *cutter) empty(a, b, apex geom.Point) bool {
	box := geom.BoxOfTriangle(&a, &b, &apex)
	for i := range c.front {
		p, q := c.front[i].from, c.front[i].to
		if max(p.X, q.X) < box.Min.X || min(p.X, q.X) > box.Max.X || max(p.Z, q.Z) < box.Min.Z || min(p.Z, q.Z) > box.Max.Z {
			continue
		}
		pRight, qRight := geom.Turn(b, apex, p), geom.Turn(b, apex, q)
		if pRight < 0 && qRight < 0 {
			continue
		}
		pLeft, qLeft := geom.Turn(apex, a, p), geom.Turn(apex, a, q)
		if pRight >= 0 && pLeft >= 0 && geom.Turn(a, b, p) > 0 && !samePlace(p, apex) {
			return false
		}
		if apart(pRight, qRight) && apart(geom.Turn(p, q, b), geom.Turn(p, q, apex)) ||
			apart(pLeft, qLeft) && apart(geom.Turn(p, q, apex), geom.Turn(p, q, a)) {
			return false
		}
	}
	return true
}

func apart(u, v int64) bool { return u < 0 && v > 0 || u > 0 && v < 0 }

func (c *cutter) chain(edge, next int32) { c.edges[edge].next, c.edges[next].previous = next, edge }

// mergeAcross removes a diagonal if the rings on its two sides make one convex polygon.
func (c *cutter) mergeAcross(edge int32) {
	twin := c.edges[edge].twin
	e, f := &c.edges[edge], &c.edges[twin]
	if !c.convex(e.previous, f.next) || !c.convex(f.previous, e.next) || c.corners(edge)+c.corners(twin)-2 > tile.MaxCorners {
		return
	}
	c.chain(e.previous, f.next)
	c.chain(f.previous, e.next)
	c.edges[edge].next, c.edges[twin].next = none, none
}

// convex reports whether one edge turns left into another, or goes straight on.
func (c *cutter) convex(edge, next int32) bool {
	a, corner, b := c.start(edge), c.end(edge), c.end(next)
	turn := geom.Turn(a, corner, b)
	return turn > 0 || turn == 0 && progress(corner, a, b) < 0
}

func (c *cutter) corners(edge int32) (count int) {
	for range c.ring(edge) {
		count++
	}
	return count
}
