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

// IsInsideSolid judges the enclosure of a whole island.
func IsInsideSolid(e tile.Enclosure) bool { return e.Sealed && e.Backs > 0 }

// NarrowestOpening returns the width below which a hole is only a crack between a solid's faces. Probes that are this far
// apart are sure to find a hole of twice the width, which is the agent's.
func NarrowestOpening(s *tile.Settings) int32 { return max(s.Radius, geom.Voxel) }
