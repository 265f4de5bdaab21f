package voxelize

import "navwatch/internal/geom"

// Version changes whenever the same job may give another tile. It is part of every tile's key.
const Version = 1

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s geom.Settings) int32 { return padding(s)*geom.Voxel + geom.Voxel/2 }

// padding is the number of cells kept around the tile: as far as an obstacle is felt, and one more to find it.
func padding(s geom.Settings) int32 { return reach(s) + 1 }

// reach is the farthest cell whose obstacles can move the contour beside a node.
func reach(s geom.Settings) int32 {
	return (s.Radius + geom.Voxel/8 + geom.Voxel + geom.Voxel/2 - 16) / geom.Voxel
}
