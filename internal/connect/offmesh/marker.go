package offmesh

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// MarkerPositions returns the positions under which a marker looks for a floor, in order: its own, and then some beside
// it. The navmesh's edge is only exact to a voxel, so an agent that touches a wall may stand just beyond it. They are
// all within the agent's radius, and so never lead through a wall.
func MarkerPositions(at geom.Vec, voxelSize, radius float64) []geom.Vec {
	positions, reach := []geom.Vec{at}, min(voxelSize, radius/2)
	for _, distance := range [...]float64{reach / 4, reach} {
		for _, way := range [...]geom.Vec{{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, 1}, {-1, 0, -1}} {
			positions = append(positions, at.Add(way.Scale(distance)))
		}
	}
	return positions
}

// MarkerFloors returns the floors that a marker may stand on, highest first, for an agent of some size.
func (g Ground) MarkerFloors(at geom.Vec, radius, step, height float64) []tile.LinkEnd {
	for _, position := range MarkerPositions(at, g.Grid.VoxelSize, radius) {
		if floors := g.Floors(position, step, height); len(floors) > 0 {
			return floors
		}
	}
	return nil
}
