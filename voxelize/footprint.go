package voxelize

import "navwatch/internal/geom"

// footprint finds the sub-cells that parts of one triangle cover.
type footprint struct {
	table *[4 * directionSteps][depthSteps]mask
	of    *geom.Triangle
	// corners are in ascending order of Z, then X, so that rounding does not depend on which came first.
	corners [3]geom.Point
	heights interval
	box     planBox
	// upright is set if the triangle has no area in plan. It then has one edge, which is all of it.
	upright bool
	edges   [3]halfPlane
	// uphill is bounded by the level line through the first corner, and levelShift moves that line by a unit of height.
	uphill     halfPlane
	levelShift float64
	// The last slice's box is kept, since the cells along a wall mostly ask for the same heights.
	sliced    interval
	slicedBox planBox
}

func (f *footprint) set(t *geom.Triangle) {
	a, b, c := &f.corners[0], &f.corners[1], &f.corners[2]
	sortCorners(t, a, b, c)
	f.heights, f.sliced = interval{min(a.Y, b.Y, c.Y), max(a.Y, b.Y, c.Y)}, nowhere
	f.box = planBox{interval{min(a.X, b.X, c.X), max(a.X, b.X, c.X)}, interval{a.Z, c.Z}}
	f.of, f.uphill.masks = t, nil
	area := geom.Turn(*a, *b, *c)
	if f.upright = area == 0; f.upright {
		x, z := c.Z-a.Z, a.X-c.X
		if x|z == 0 {
			x = 1
		}
		f.edges[0].set(f.table, float64(x), float64(z))
		return
	}
	sign := int32(area>>63 | 1)
	f.edges[0].set(f.table, float64(sign*(b.Z-a.Z)), float64(sign*(a.X-b.X)))
	f.edges[1].set(f.table, float64(sign*(c.Z-b.Z)), float64(sign*(b.X-c.X)))
	f.edges[2].set(f.table, float64(sign*(a.Z-c.Z)), float64(sign*(c.X-a.X)))
}

// between returns the sub-cells within slack, along both axes, of the part of the triangle between two heights.
// The cell's centre is at x, z. It returns none but those wanted.
func (f *footprint) between(t *geom.Triangle, x, z int32, heights interval, slack int32, wanted mask) mask {
	if f.of != t {
		f.set(t)
	}
	a, b, c := &f.corners[0], &f.corners[1], &f.corners[2]
	var m mask
	if depth := f.edges[0].depth(x-a.X, z-a.Z); f.upright {
		m = f.edges[0].within(depth, slack) & f.edges[0].beyond(depth, slack)
	} else {
		m = f.edges[0].within(depth, slack) & f.edges[1].within(f.edges[1].depth(x-b.X, z-b.Z), slack) &
			f.edges[2].within(f.edges[2].depth(x-c.X, z-c.Z), slack)
	}
	box, whole := &f.box, f.heights.low >= heights.low && f.heights.high <= heights.high
	if m&wanted == 0 || m == wholeCell && whole {
		return m & wanted
	}
	if !whole {
		if box = &f.slicedBox; f.sliced != heights {
			f.sliced, *box = heights, planBox{nowhere, nowhere}
			box.addEdge(a, b, heights)
			box.addEdge(b, c, heights)
			box.addEdge(c, a, heights)
		}
		if !f.upright {
			m &= f.planeBetween(x, z, heights, slack)
		}
	}
	shrink := subCell/2 - slack // boxMask takes every sub-cell that is touched, which is a slack of half of one
	return m & wanted & boxMask(interval{box.x.low - x + shrink, box.x.high - x - shrink}, interval{box.z.low - z + shrink, box.z.high - z - shrink})
}

// planeBetween returns the sub-cells near which the triangle's plane, which is not level, is between two heights.
func (f *footprint) planeBetween(x, z int32, heights interval, slack int32) mask {
	a := &f.corners[0]
	if f.uphill.masks == nil {
		nx, ny, nz := geom.Normal(a, &f.corners[1], &f.corners[2])
		sign := ny>>63 | 1
		f.levelShift = f.uphill.set(f.table, float64(-sign*nx), float64(-sign*nz)) * float64(sign*ny)
	}
	depth, m := f.uphill.depth(x-a.X, z-a.Z), wholeCell
	if heights.low > f.heights.low {
		m = f.uphill.within(depth+int64(f.levelShift*float64(a.Y-heights.low)), slack)
	}
	if heights.high < f.heights.high {
		m &= f.uphill.beyond(depth+int64(f.levelShift*float64(a.Y-heights.high)), slack)
	}
	return m
}

type planBox struct{ x, z interval }

// addEdge grows the box to hold the part of an edge between two heights.
func (b *planBox) addEdge(p, q *geom.Point, heights interval) {
	if p.Y > q.Y {
		p, q = q, p
	}
	if q.Y < heights.low || p.Y > heights.high {
		return
	}
	lowX, lowZ, highX, highZ := p.X, p.Z, q.X, q.Z
	dx, dy, dz := int64(q.X-p.X), int64(q.Y-p.Y), int64(q.Z-p.Z)
	if dx|dz != 0 {
		if up := int64(heights.low) - int64(p.Y); up > 0 {
			lowX, lowZ = p.X+int32(dx*up/dy), p.Z+int32(dz*up/dy)
		}
		if down := int64(q.Y) - int64(heights.high); down > 0 {
			highX, highZ = q.X-int32(dx*down/dy), q.Z-int32(dz*down/dy)
		}
	}
	b.x = interval{min(b.x.low, lowX, highX), max(b.x.high, lowX, highX)}
	b.z = interval{min(b.z.low, lowZ, highZ), max(b.z.high, lowZ, highZ)}
}

// sortCorners copies a triangle's corners in ascending order of Z, then X.
func sortCorners(t *geom.Triangle, a, b, c *geom.Point) {
	rank := func(p *geom.Point) int64 { return int64(p.Z)<<32 + int64(p.X) }
	p, q, r := rank(&t.V[0]), rank(&t.V[1]), rank(&t.V[2])
	// Counting the corners that come before each one avoids branches that no processor could predict.
	qp, rp, rq := uint64(q-p)>>63, uint64(r-p)>>63, uint64(r-q)>>63
	place := [4]*geom.Point{a, b, c}
	*place[(qp+rp)&3], *place[(1-qp+rq)&3], *place[(2-rp-rq)&3] = t.V[0], t.V[1], t.V[2]
}
