package voxelize

import (
	"navwatch/internal/geom"
	"navwatch/internal/solid"
)

// encloses reports whether a node is inside a solid.
//
// Linked nodes share headroom that no face passes through, so one node answers for all the floor connected to it.
func (b *Builder) encloses(n *node, job *geom.Job) bool {
	if n.ceiling == openSky {
		return false
	}
	c := &b.columns
	at := geom.Point{X: c.centre(n.x), Y: n.y + c.Height/2, Z: c.centre(n.z)}
	if len(job.Brushes) > 0 {
		return b.carver.Encloses(at.Vec())
	}
	// The same ray as the carver's, but the traces let it pass over most triangles.
	x, z, depth := int32(n.x), int32(n.z), 0
	block := c.blocksOf(x, x, z, z)
	for i := range c.traces {
		trace := &c.traces[i]
		if t := &job.Triangles[trace.triangle]; trace.blocks&block != 0 && trace.heights.high >= n.ceiling && t.Markup&geom.Closed != 0 {
			if sign, height := solid.Crossing(t, at); height > float64(at.Y) {
				depth += sign
			}
		}
	}
	return depth > 0
}
