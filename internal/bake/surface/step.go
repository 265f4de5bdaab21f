package surface

import "navwatch/internal/tile"

// A step is any surface between two footholds that is no wider than [WidestStep] in XZ and passes [IsStep], however steep its
// faces: a riser, a bevelled kerb, a ridge, a gutter or a stone. The agent walks over it. A steep face that leads to no
// second foothold is no step, so the navmesh keeps the radius from the foot of a cliff.

// WidestStep returns the agent's width, which one stride spans.
func WidestStep(s *tile.Settings) int32 { return 2 * s.Radius }

// IsStep judges the heights of two footholds, and the lowest and the highest point of the surface between them.
func IsStep(s *tile.Settings, from, to, lowest, highest float64) bool {
	lower, step := min(from, to), float64(s.Step+Flush)
	return max(from, to, highest) <= lower+step && lowest >= lower-step
}
