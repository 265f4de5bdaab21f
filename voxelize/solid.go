package voxelize

import (
	"navwatch/internal/geom"
	"navwatch/internal/kernel"
	"navwatch/internal/solid"
)

// encloses reports whether a node is inside a solid.
//
// Linked nodes share headroom that no face passes through, so one node answers for all the floor connected to it.
func (b *Builder) encloses(n int32, job *geom.Job) bool {
	l := &b.lattice
	ceiling, at := l.floors.Ceiling[n], l.position(n)
	if ceiling == kernel.OpenSky {
		return false
	}
	if at.Y += l.Height / 2; len(job.Brushes) > 0 {
		return b.carver.Encloses(at.Vec())
	}
	// The same ray as the carver's, but the traces let it pass over most triangles.
	cell, depth := l.places[n], 0
	for _, traces := range b.columns.traces {
		for i := range traces {
			trace := &traces[i]
			if !trace.touches(cell.x, cell.z) || trace.heights.interval().high < ceiling {
				continue
			}
			if t := &job.Triangles[trace.triangle]; t.Markup&geom.Closed != 0 {
				if sign, height := solid.Crossing(t, at); height > float64(at.Y) {
					depth += sign
				}
			}
		}
	}
	return depth > 0
}
