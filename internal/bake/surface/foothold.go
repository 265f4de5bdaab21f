package surface

import "navwatch/internal/tile"

// A foothold is ground within the slope limit that is at least [NarrowestFoothold] across in XZ, once gaps are closed. Only
// the part that nothing stands on counts. The agent gains more than a step in height only from foothold to foothold, so
// trim, set-back courses and the facets of a cliff are not stairs. Narrower ground may still be part of a step.
//
// Rough ground, such as cobbles, is a foothold if it is within the slope limit as a whole.

// NarrowestFoothold returns a quarter of the radius, less the rounding of both edges: the ball of a foot.
func NarrowestFoothold(s *tile.Settings) int32 { return max(s.Radius/4-2, 0) }
