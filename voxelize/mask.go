package voxelize

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/voxelize/internal/kernel"
)

// A mask has a bit for each of a cell's 8 by 8 sub-cells: bit x of byte z.
type mask uint64

const (
	subCell = kernel.SubCell

	wholeCell  mask = math.MaxUint64
	cellMiddle mask = 0x1818 << 24
	eachRow    mask = 0x0101010101010101
)

// rim holds the sub-cells along each side of a cell.
var rim = [4]mask{geom.PlusX: eachRow << 7, geom.PlusZ: 0xff << 56, geom.MinusX: eachRow, geom.MinusZ: 0xff}

// grown returns m with every sub-cell that touches it.
func (m mask) grown() mask {
	m |= m&^rim[geom.PlusX]<<1 | m&^rim[geom.MinusX]>>1
	return m | m<<8 | m>>8
}

// discMask returns the sub-cells whose centers are in a disc. Its center is relative to the cell's.
func discMask(x, z, radius int32) (m mask) {
	for row := range int32(8) {
		dz := row*subCell + subCell/2 - halfVoxel - z
		if geom.Abs(dz) < radius {
			half := int32(math.Sqrt(float64(radius*radius-dz*dz))) - subCell/2
			m |= mask(kernel.BoxMask(x-half, z+dz, x+half, z+dz))
		}
	}
	return m
}
