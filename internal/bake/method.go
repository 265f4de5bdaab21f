// Package bake chooses between the two ways of building a tile, by its settings.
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

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	voxels voxelize.Builder
	exact  bsp.Builder
}

// Build returns the job's tile, which has no polygons if there is no ground. It shares no memory with b.
func (b *Builder) Build(job *tile.Input) (*tile.Tile, error) {
	if job.Settings.Method == tile.BSP {
		return b.exact.Build(job)
	}
	return b.voxels.Build(job)
}
