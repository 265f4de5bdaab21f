// Package surface holds the rules for what is floor, gap, step and solid. Both methods build by them, and explain
// reads them to name a cause, so a new rule goes here. Lengths are in grid units.
//
// The assembly of the voxel method repeats [Crack], [Jump] and [Crease]; see tools/asmgen.
package surface

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	// Flush is how far apart two faces count as level: more than rounding both can make.
	Flush = 4
	// Crack is the width of a crack of a hundredth of a voxel, once both its sides are rounded. Both methods close it.
	Crack = 4
	// Slack is how far a face may be above a step, or below the agent's height, and not be in the bsp method's way. It
	// covers rounding, and what a crease rises within a shadow's thickening.
	Slack = 10
	// roughness is the jump that small triangles of an even slope can show after rounding.
	roughness = geom.Voxel / 16
)

// IsGround reports whether a face with this unit normal is within the agent's slope limit.
func IsGround(s *tile.Settings, normal geom.Vec) bool {
	return float64(normal.XZ().Length()*geom.Voxel) <= float64(float64(s.Rise)*normal[1])
}

// HighestStep returns the greatest rise that the bsp method takes as a step.
func HighestStep(s *tile.Settings) float64 { return float64(s.Step + Slack) }

// Jump returns how far apart the planes of two floors in neighboring cells are, half-way between them. Unlike the
// difference in their heights, it is zero on any even slope, so that a slope is never taken for a step. The voxel method
// links floors whose jump is within the agent's step or their [Crease].
func Jump(climb, riseA, riseB int32) int32 {
	jump := climb - (riseA+riseB)>>1
	return max(jump, -jump) // geom.Abs would keep callers from being inlined
}

// Crease returns the greatest jump that two planes can show if they meet somewhere between their cells' centers.
func Crease(riseA, riseB int32) int32 { return max(riseA-riseB, riseB-riseA)>>1 + roughness }

// SolidProbe returns the height over a floor at which to ask whether the floor is inside a solid. What is within a
// step of the floor is no obstacle, so it is above that.
func SolidProbe(s *tile.Settings) int32 { return (s.Step + s.Height) / 2 }
