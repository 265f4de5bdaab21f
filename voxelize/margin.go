package voxelize

import "navwatch/internal/geom"

// Version changes whenever the same job may give another tile. It is part of every tile's key.
const Version = 3

const halfVoxel = geom.Voxel / 2

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s geom.Settings) int32 { return newArea(s).offset }

// area is the square of cells that a tile is built in. Each cell has a column of lattice nodes at its centre.
type area struct {
	geom.Settings
	// clearance is the distance from obstacles at which the contour is drawn.
	clearance int32
	// reach is the farthest cell whose obstacles matter to a node: distances are needed to a voxel beyond the contour.
	reach int32
	// The tile's own cells are those from first to last on both axes, of width in all.
	first, last, width int32
	// offset turns a coordinate from the tile's corner into one from the area's.
	offset     int32
	blockScale int32
}

func newArea(s geom.Settings) area {
	a := area{Settings: s, clearance: s.Radius + subCell}
	a.reach = (a.clearance + geom.Voxel + halfVoxel - subCell/2) / geom.Voxel
	a.first = a.reach + 1 // the extra cell shows which links are missing in the farthest one
	a.last = a.first + s.TileVoxels
	a.width = a.last + 1 + a.first
	a.offset = a.first*geom.Voxel + halfVoxel
	a.blockScale = 8 << 16 / a.width
	return a
}

// centre returns the coordinate of a cell's centre from the tile's corner.
func (a *area) centre(cell int16) int32 { return (int32(cell) - a.first) * geom.Voxel }

// cells returns the area's cells that an interval touches; there are none if first is greater than last.
func (a *area) cells(i interval) (first, last int32) {
	return max(i.low>>geom.VoxelShift, 0), min(i.high>>geom.VoxelShift, a.width-1)
}

// blocksOf divides the area into 8 by 8 blocks, and returns those that hold a range of cells.
func (a *area) blocksOf(firstX, lastX, firstRow, lastRow int32) mask {
	block := func(cell int32) int32 { return cell * a.blockScale >> 16 & 7 }
	return fromX[block(firstX)] &^ fromX[block(lastX)+1] & fromZ[block(firstRow)] &^ fromZ[block(lastRow)+1]
}
