package diff

import (
	"slices"

	"navwatch/internal/base/geom"
)

// isSpeck reports whether a group of ground that only the own world has is too little to matter. Where tile borders
// fall decides how far the tip of a sharp corner reaches, and where the mesh climbs a step. But a narrow doorway that
// has been shut has no more area than those, so a group counts, however small, if it bridges a gap.
func (o *overlay) isSpeck(group change) bool {
	area, unit := areaOf(group.cores), o.tolerance*o.tolerance
	// The least core comes from a thin door in the narrowest gap that the exact method promises to keep.
	return area < unit/32 || area < 2*unit && !o.bridges(group)
}

// bridges reports whether the other world has no floor at the group's core, and touches the group on both sides of it.
func (o *overlay) bridges(group change) bool {
	core := largest(group.cores)
	step := max(o.rise, min(o.own.Agent.MaxStep, 0.45*o.own.Agent.Height))
	var contacts []geom.Vec
	for _, f := range facesIn(o.other.World, boxOf(group.patches).Grown(step)) {
		if f.scrap {
			continue
		}
		if core.within(slab(f.corners, step)).area() > o.noise {
			return false
		}
		touching := surround(f.corners, o.tolerance/4)
		for _, p := range group.patches {
			if contact := p.within(touching); contact != nil {
				contacts = append(contacts, geom.Mean(contact).Sub(geom.Mean(core)))
			}
		}
	}
	const opposite = -0.5 // the cosine of 120°
	return slices.ContainsFunc(contacts, func(a geom.Vec) bool {
		return slices.ContainsFunc(contacts, func(b geom.Vec) bool { return a.Dot(b) < opposite*a.Length()*b.Length() })
	})
}
