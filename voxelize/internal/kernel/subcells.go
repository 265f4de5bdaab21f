package kernel

import (
	"math"
	"sync"

	"navwatch/internal/base/geom"
)

// A cell has 8 by 8 sub-cells. A mask of them has bit x of byte z for each.
const (
	subCellShift = geom.VoxelShift - 3
	// SubCell is the width of a sub-cell.
	SubCell = 1 << subCellShift
)

// BoxMask returns the sub-cells that a box touches. The box is relative to the cell's center.
func BoxMask(lowX, lowZ, highX, highZ int32) uint64 {
	from := func(v int32) int32 { return min(max(v>>subCellShift+4, 0), 8) }
	columns := uint64(uint8(0xff<<from(lowX)&^(0xff<<from(highX+SubCell)))) * 0x0101010101010101
	return columns & (math.MaxUint64 << (8 * from(lowZ))) &^ (math.MaxUint64 << (8 * from(highZ+SubCell)))
}

// A half-plane is looked up by its direction and by how far the cell's center is inside it. Distances are measured
// along the axes, in which a slack of half a sub-cell takes in exactly the sub-cells that a line touches.
const (
	directionSteps = 32 // in each quadrant
	depthShift     = 2  // four grid units a step
	depthSteps     = 64
)

// halfPlanes has at [d][k] the sub-cells whose centers are in a half-plane.
type halfPlanes [4 * directionSteps][depthSteps]uint64

var halfPlaneTable = sync.OnceValue(func() *halfPlanes {
	var table halfPlanes
	for direction := range int32(len(table)) {
		perX := geom.Abs(direction-2*directionSteps) - directionSteps
		perZ := directionSteps - geom.Abs(perX)
		if direction > 2*directionSteps {
			perZ = -perZ
		}
		var added [depthSteps]uint64
		for bit := range int32(64) {
			const step, first = directionSteps << depthShift, SubCell/2 - geom.Voxel/2
			offset := perX*(bit%8*SubCell+first) + perZ*(bit/8*SubCell+first)
			added[(depthSteps/2*step-offset+step-1)/step] |= 1 << bit
		}
		for k := 1; k < depthSteps; k++ {
			added[k] |= added[k-1]
		}
		table[direction] = added
	}
	return &table
})

// aim returns the direction of a vector that is not zero, and the factor that makes its length one along the axes.
func aim(x, z int64) (direction int64, scale float32) {
	scale = 1 / (float32(max(x, -x)) + float32(max(z, -z)))
	direction = directionSteps - nearest(float32(x)*scale*directionSteps)
	return (direction ^ z>>63) - z>>63, scale
}

// within returns the sub-cells whose centers are within slack of a half-plane, given the depth of the cell's center in steps.
func (h *halfPlanes) within(direction, depth int64, slack int32) uint64 {
	return h[direction&(4*directionSteps-1)][min(max(depth+int64(depthSteps/2+slack>>depthShift), 0), depthSteps-1)]
}

func nearest(v float32) int64 { return int64(math.RoundToEven(float64(v))) }
