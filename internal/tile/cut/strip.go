package cut

import (
	"slices"

	"navwatch/internal/base/geom"
)

// The ground between a convex face and a convex outline is a ring, or some strips that each end in two points. Taking
// the edges of a strip's two sides in the order of their directions, as rotating calipers do, triangulates it in one pass.

// sideEdge is an edge of a strip, from a to b counter-clockwise round the shape. The outline's half-edges run the other way.
type sideEdge struct {
	a, b geom.Point
	edge int32
}

// stripStep is a triangle that stands on an edge of the face or of the outline.
type stripStep struct {
	edge int32
	kind stepKind
}

type stepKind uint8

const (
	stripStart stepKind = iota // the edge is the face's first, and has no triangle of its own
	onFace
	onOutline
	stripEnd // the edge is the face's last, and closes the triangle before it
)

// fillStrips is [cutter.fill] for the ground between some of a face's edges and the outline's, each in their order. It
// changes nothing and returns false where rounding has pinched that ground or bent it too far.
func (c *cutter) fillStrips(faceEdges, outlineEdges []int32, source int32, labels []int32) bool {
	if len(faceEdges) == 0 || len(outlineEdges) == 0 {
		return false
	}
	outer, inner := c.sides[0][:0], c.sides[1][:0]
	for _, e := range faceEdges {
		outer = append(outer, sideEdge{c.start(e), c.end(e), e})
	}
	for _, e := range outlineEdges {
		inner = append(inner, sideEdge{c.end(e), c.start(e), e})
	}
	c.sides, c.steps = [2][]sideEdge{outer, inner}, c.steps[:0]
	if gap := firstGap(outer); gap < len(outer) || !samePlace(outer[len(outer)-1].b, outer[0].a) {
		rotate(outer, gap)
		if !c.planStrips(outer, inner) {
			return false
		}
		c.makeStrips(none, none)
	} else {
		if !c.planRing(outer, inner) {
			return false
		}
		first := c.addDiagonal(c.edges[inner[0].edge].to, c.edges[outer[0].edge].from)
		c.makeStrips(first, c.edges[first].twin)
	}
	c.merge(source, labels)
	return true
}

// firstGap returns the first edge that does not start where the one before it ends, or else the number of edges.
func firstGap(side []sideEdge) int {
	k := 1
	for k < len(side) && samePlace(side[k-1].b, side[k].a) {
		k++
	}
	return k
}

// rotate makes an edge the first.
func rotate(side []sideEdge, first int) {
	if first > 0 && first < len(side) {
		slices.Reverse(side[:first])
		slices.Reverse(side[first:])
		slices.Reverse(side)
	}
}

// planRing starts from the outline's vertex that is nearest to the line of the face's first edge.
func (c *cutter) planRing(outer, inner []sideEdge) bool {
	if firstGap(inner) < len(inner) || !samePlace(inner[len(inner)-1].b, inner[0].a) {
		return false
	}
	nearest, a, b := 0, outer[0].a, outer[0].b
	for k := range inner {
		if geom.Turn(a, b, inner[k].a) < geom.Turn(a, b, inner[nearest].a) {
			nearest = k
		}
	}
	rotate(inner, nearest)
	return c.planStrip(a, outer, inner)
}

func (c *cutter) planStrips(outer, inner []sideEdge) bool {
	rotate(inner, slices.IndexFunc(inner, func(e sideEdge) bool { return samePlace(e.a, outer[0].a) }))
	for len(outer) > 0 && len(inner) > 0 {
		m, n := firstGap(outer), firstGap(inner)
		if m < 2 || !samePlace(outer[0].a, inner[0].a) || !samePlace(outer[m-1].b, inner[n-1].b) {
			return false
		}
		c.steps = append(c.steps, stripStep{outer[0].edge, stripStart})
		if !c.planStrip(outer[0].b, outer[1:m-1], inner[:n]) {
			return false
		}
		c.steps = append(c.steps, stripStep{outer[m-1].edge, stripEnd})
		outer, inner = outer[m:], inner[n:]
	}
	return len(outer)+len(inner) == 0
}

// planStrip adds a step for each edge, from a point of the face on. It reports whether each triangle has area, which
// proves that they cover the strip exactly.
func (c *cutter) planStrip(outside geom.Point, outer, inner []sideEdge) bool {
	for inside := inner[0].a; len(outer)+len(inner) > 0; {
		var next geom.Point
		onOuter := len(inner) == 0 || len(outer) > 0 && geom.Turn(outer[0].a, outer[0].b, inner[0].b) >= geom.Turn(outer[0].a, outer[0].b, inside)
		if onOuter {
			next, c.steps, outer = outer[0].b, append(c.steps, stripStep{outer[0].edge, onFace}), outer[1:]
		} else {
			next, c.steps, inner = inner[0].b, append(c.steps, stripStep{inner[0].edge, onOutline}), inner[1:]
		}
		if geom.Turn(inside, outside, next) <= 0 {
			return false
		}
		if onOuter {
			outside = next
		} else {
			inside = next
		}
	}
	return true
}

// makeStrips makes the planned triangles. A ring starts at one half of a diagonal, and ends at the other.
func (c *cutter) makeStrips(across, last int32) {
	for i, step := range c.steps {
		if step.kind == stripStart || step.kind == stripEnd {
			across = step.edge
			continue
		}
		// The triangle's first two edges follow each other. Across leads from the outline to the face.
		first, second, third := across, step.edge, last
		if step.kind == onOutline {
			first, second = second, first
		}
		switch {
		case i+1 == len(c.steps):
		case c.steps[i+1].kind == stripEnd:
			third = c.steps[i+1].edge
		default:
			third = c.addDiagonal(c.edges[second].to, c.edges[first].from)
			across = c.edges[third].twin
		}
		c.addTriangle(first, second, third)
	}
}
