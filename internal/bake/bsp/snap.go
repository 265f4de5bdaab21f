package bsp

import "navwatch/internal/base/geom"

// snapRound follows Hobby ("Practical segment intersection with finite precision output", 1999): each crossing
// becomes a grid point, and each edge is led through the points whose unit squares it meets.
//
// One pass is enough. A square has its two low sides and lacks the others, so the squares share out the plane, and both
// the rounding and the test for meeting a square are exact. Now shrink each square that has a vertex to its center: edges
// move, but none passes over a vertex, so they come to meet only at their ends (Guibas and Marimont, "Rounding
// arrangements dynamically", 1998).
func (o *overlay) snapRound() {
	o.vertices = o.vertices[:0]
	o.findCrossings()
	o.listVertices(false)
	for _, e := range o.edges {
		least, most := turnsOfSquaresOn(lineOf(e.from.point(), e.to.point()))
		o.route(e, 1, least, most, false)
	}
	o.cancel()
}

// turnsOfSquaresOn returns the range of the turns of the grid points whose squares a line meets. A line between grid
// points never runs along a square's side, and of the four corners a square has only the lowest.
func turnsOfSquaresOn(l line) (least, most int64) {
	extent := geom.Abs(l.perX) + geom.Abs(l.perZ)
	most = (extent - 1) / 2
	least = -most
	switch l.perX + l.perZ { // twice the turn of a point whose lowest corner is on the line
	case extent:
		most = extent / 2
	case -extent:
		least = -extent / 2
	}
	return least, most
}

// findCrossings adds a vertex for each place at which two edges cross.
func (o *overlay) findCrossings() {
	o.near.reset(o.box(), len(o.edges))
	for i, e := range o.edges {
		if i == 0 || e.from != o.edges[i-1].from || e.to != o.edges[i-1].to {
			o.near.alongLine(e.from.xz(), e.to.xz(), 1, func(first, last int32) { o.near.file(i, first, last) })
		}
	}
	o.near.finish()
	for square := range o.near.width * o.near.width {
		listed := o.near.in(square, square)
		for k, i := range listed {
			a, b := o.edges[i].from.point(), o.edges[i].to.point()
			for _, j := range listed[k+1:] {
				c, d := o.edges[j].from.point(), o.edges[j].to.point()
				if c.Z > b.Z { // and so are the rest
					break
				}
				atC, atD := geom.Turn(a, b, c), geom.Turn(a, b, d)
				if opposite(atC, atD) && opposite(geom.Turn(c, d, a), geom.Turn(c, d, b)) {
					part, whole := geom.Abs(atC), geom.Abs(atC-atD)
					at := geom.Point{X: c.X + roundedShare(d.X-c.X, part, whole), Z: c.Z + roundedShare(d.Z-c.Z, part, whole)}
					o.vertices = append(o.vertices, vertex{spot: spotOf(at)})
				}
			}
		}
	}
}

// roundedShare returns the integer nearest to length*part/whole, and the greater of two.
func roundedShare(length int32, part, whole int64) int32 {
	dividend := int64(length)*part + whole/2
	if dividend < 0 {
		dividend -= whole - 1
	}
	return int32(dividend / whole)
}

func opposite(a, b int64) bool { return a < 0 && b > 0 || a > 0 && b < 0 }
