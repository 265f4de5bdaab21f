package surface

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// A passage of 2r + r/4, or of 2r + 2 voxels if that is less, always lets an agent of radius r through, and one of
// 2r - r/8 never does. The first is a house door for a person. Between the two, the error of measuring decides: the voxel
// method places each side to an eighth of a voxel, which is r/16 at the default voxel size. With larger voxels it needs 2r + 2 voxels.

// latticeSpare is how much wider than the agent a passage must be to hold an unbroken line of the voxel method's nodes.
const latticeSpare = 2 * geom.Voxel

// PassageSpare returns how many voxels wider than the agent a passage must be for the method to be sure to keep it open.
func PassageSpare(s *tile.Settings) float64 {
	switch {
	case s.Method == tile.BSP:
		return 0.1
	case PassesBetweenNodes(s) && s.Radius >= 2*geom.Voxel:
		return float64(s.Radius) / 4 / geom.Voxel
	}
	return latticeSpare / geom.Voxel
}

// PassesBetweenNodes reports whether the voxel method looks for passages between its nodes. A large agent's passages
// hold nodes anyway. With a radius under a voxel and a half, an obstacle could lie between two nearby places where the agent fits.
func PassesBetweenNodes(s *tile.Settings) bool {
	return s.Radius >= 3*geom.Voxel/2 && s.Radius/4 < latticeSpare
}
