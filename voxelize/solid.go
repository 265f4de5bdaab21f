package voxelize

import "navwatch/internal/geom"

// encloses reports whether a node is inside a closed solid: whether a ray straight up from it leaves more closed
// shells than it enters. Counting with signs lets solids overlap, where parity would not.
//
// Linked nodes share headroom that no face passes through, so one node answers for all the floor connected to it.
func (c *columns) encloses(n *node, triangles []geom.Triangle) bool {
	if n.ceiling == openSky {
		return false
	}
	at := geom.Point{X: c.centre(n.x), Z: c.centre(n.z)}
	headroom := float64(n.y) + float64(c.Height/2)
	depth := int64(0)
	x, z := int32(n.x), int32(n.z)
	block := c.blocksOf(x, x, z, z)
	for i := range c.traces {
		trace := &c.traces[i]
		if trace.blocks&block == 0 || trace.heights.high < n.ceiling {
			continue
		}
		t := &triangles[trace.triangle]
		a, b, d := t.V[0], t.V[1], t.V[2]
		facing := sideOf(a, b, at)
		if t.Markup&geom.Closed == 0 || facing != sideOf(b, d, at) || facing != sideOf(d, a, at) || facing == 0 {
			continue
		}
		weighted := float64(float64(geom.Turn(b, d, at))*float64(a.Y)) + float64(float64(geom.Turn(d, a, at))*float64(b.Y)) +
			float64(float64(geom.Turn(a, b, at))*float64(d.Y))
		if weighted/float64(geom.Turn(a, b, d)) > headroom {
			depth += facing
		}
	}
	return depth > 0
}

// sideOf returns 1 if p is left of the line from a to b in plan, and -1 if it is right. A point on the line counts as
// moved a little along X and less along Z, so a ray through an edge or a corner meets exactly one of the faces there.
func sideOf(a, b, p geom.Point) int64 {
	turn := geom.Turn(a, b, p)
	if turn == 0 {
		turn = int64(b.Z - a.Z)
	}
	if turn == 0 {
		turn = int64(a.X - b.X)
	}
	return min(max(turn, -1), 1)
}
