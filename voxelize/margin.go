package voxelize

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// Version changes whenever the same job may give another tile. It is part of every tile's key.
const Version = 5

const halfVoxel = geom.Voxel / 2

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s tile.Settings) int32 { return newPaddedTile(s).Offset }

// paddedTile is the square of cells that a tile is built in. Each cell has a column of lattice nodes at its centre.
type paddedTile struct {
	tile.Settings
	kernel.Grid
	// clearance is the distance from obstacles at which the contour is drawn.
	clearance int32
	// reach is the farthest cell whose obstacles matter to a node: distances are needed to a voxel beyond the contour.
	reach int32
	// The tile's own cells are those from first to last on both axes.
	first, last int32
}

func newPaddedTile(s tile.Settings) paddedTile {
	a := paddedTile{Settings: s, clearance: s.Radius + subCell}
	a.reach = (a.clearance + geom.Voxel + halfVoxel - subCell/2) / geom.Voxel
	a.first = a.reach + 1 // the extra cell shows which links are missing in the farthest one
	a.last = a.first + s.TileVoxels
	a.Width, a.Offset = a.last+1+a.first, a.first*geom.Voxel+halfVoxel
	// Rounding tilts a thin walkable triangle, so the line is drawn well beyond the slope limit.
	a.Gentlest = max(s.Rise, geom.Voxel) + geom.Voxel
	return a
}

// centre returns the coordinate of a cell's centre from the tile's corner.
func (a *paddedTile) centre(cell int16) int32 { return (int32(cell) - a.first) * geom.Voxel }
