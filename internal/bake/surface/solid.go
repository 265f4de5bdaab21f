package surface

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Ground is inside a solid if it is within a watertight shell, or if its whole island is enclosed from behind, by faces of
// any objects. That is so when all of these hold:
//
//   - Over every part of the island there are more backs of open faces than fronts.
//   - It has no opening of [NarrowestOpening]: no door, window or skylight, and no ledge over a hole.
//   - More than half of its boundary lies along the backs of faces. Where a front and a back coincide, neither counts.
//
// So a room whose walls face in is kept even if it is sealed, and one flipped wall changes nothing either way. An island
// that is wholly within shells that lack only a bottom is inside them, whatever its boundary.
//
// An island with ledges, such as the top of a crate, shares its space with the ground under them. If it is covered and has no
// other opening, it is inside a solid when all of that ground is.

// IsInsideSolid judges the enclosure of a whole island. overInside says that its ledges are over other islands, and that
// all of those are inside a solid.
func IsInsideSolid(e tile.Enclosure, overInside bool) bool {
	if e.Ledge {
		return e.Sealed && overInside
	}
	return e.Sealed && e.Backs > 0
}

// NarrowestOpening returns the width below which a hole is only a crack between a solid's faces. Probes that are this far
// apart are sure to find a hole of twice the width, which is the agent's.
func NarrowestOpening(s *tile.Settings) int32 { return max(s.Radius, geom.Voxel) }
