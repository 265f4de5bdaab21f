package surface

import "navwatch/internal/tile"

// A gap is a place without floor that lies on a line, no longer than [WidestGap] in XZ, between two edges of floor that are
// within a step of each other. It is floor, whatever lies beneath it. That floor is as high as the lower edge, and climbs
// towards the higher within the slope limit, so it is never in the agent's way.
//
// Gaps are closed [GapRounds] times. Nothing is added beyond the outermost edges, so a beam stays as narrow as it is.

// GapRounds is two because the place where two joints cross is wider than either. It is a gap once both are closed.
const GapRounds = 2

// WidestGap returns the agent's max_gap, with room for the rounding of both edges. A [Crack] is always closed.
func WidestGap(s *tile.Settings) int32 { return max(s.Gap+2, Crack) }
