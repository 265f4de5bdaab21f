package voxelize

import (
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// findEnclosed keeps every region that a cut joins to an open region. Their rays can disagree for an agent whose step is nearly
// its height, and a cut must have both its sides.
func (b *Builder) findEnclosed(input *tile.Input, solids *csg.Clipper) {
	s := &b.regions
	b.enclosed = scratch.Extend(b.enclosed[:0], s.count())
	for region := range s.count() {
		b.enclosed[region] = b.encloses(s.mostOpenNode(region), input, solids)
	}
	for again := slices.Contains(b.enclosed, true); again; {
		again = false
		for segment := range int32(len(s.segments)) {
			before, after := s.regionBeside(segment, geom.MinusZ), s.regionBeside(segment, geom.PlusZ)
			if before != noRegion && after != noRegion && b.enclosed[before] != b.enclosed[after] {
				b.enclosed[before], b.enclosed[after], again = false, false, true
			}
		}
	}
}

// encloses reports whether a node is inside a solid.
//
// Linked nodes share headroom that no face passes through, so one node answers for all the floor connected to it.
func (b *Builder) encloses(n int32, input *tile.Input, solids *csg.Clipper) bool {
	l := &b.graph
	ceiling, at := l.floors.Ceiling[n], l.position(n)
	if ceiling == kernel.OpenSky {
		return false
	}
	at.Y += surface.SolidProbe(&l.Settings)
	if len(input.Brushes) > 0 {
		return solids.Encloses(at.Vec())
	}
	// The same ray as the clipper's, but the traces let it pass over most triangles.
	cell, depth := l.places[n], 0
	traces := b.heightfield.spans.Traces
	for i := range traces {
		trace := &traces[i]
		if !trace.Touches(cell.x, cell.z) || trace.Heights.High < ceiling {
			continue
		}
		if t := &input.Triangles[trace.Triangle()]; t.Flags.Watertight() {
			if sign, height := csg.Crossing(t, at); height > float64(at.Y) {
				depth += sign
			}
		}
	}
	return depth > 0
}
