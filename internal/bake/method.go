package bake

import (
	"navwatch/internal/bake/bsp"
	"navwatch/internal/tile"
	"navwatch/voxelize"
)

// Traits returns what tiling must know of the settings' method: its [Version] and its [Margin].
func Traits(s tile.Settings) (version, margin int32) { return Version(s), Margin(s) }

// Margin returns the width of a tile's padding, in grid units. It is never less than the voxel method's, which
// explanations and the voxel layers need under either.
func Margin(s tile.Settings) int32 {
	if s.Method == tile.BSP {
		return max(bsp.Margin(s), voxelize.Margin(s))
	}
	return voxelize.Margin(s)
}

// Version changes whenever the same job may give another tile.
func Version(s tile.Settings) int32 {
	if s.Method == tile.BSP {
		return bsp.Version
	}
	return voxelize.Version
}
