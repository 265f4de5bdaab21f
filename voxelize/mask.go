package voxelize

import (
	"math"
	"sync"

	"navwatch/internal/geom"
)

// A mask has a bit for each of a cell's 8 by 8 sub-cells: bit x of byte z.
type mask uint64

const (
	subCellShift = geom.VoxelShift - 3
	subCell      = 1 << subCellShift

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

// boxMask returns the sub-cells that a box touches. The box is relative to the cell's centre.
func boxMask(x, z interval) mask {
	from := func(v int32) int32 { return clamp(v>>subCellShift+4, 8) & 15 }
	return fromX[from(x.low)] &^ fromX[from(x.high+subCell)] & fromZ[from(z.low)] &^ fromZ[from(z.high+subCell)]
}

// fromX[i] and fromZ[i] hold the sub-cells from the i'th on.
var fromX, fromZ = func() (x, z [16]mask) {
	for i := range 8 {
		x[i], z[i] = 0xff<<i&0xff*eachRow, wholeCell<<(8*i)
	}
	return x, z
}()

// discMask returns the sub-cells whose centres are in a disc. Its centre is relative to the cell's.
func discMask(x, z, radius int32) (m mask) {
	for row := range int32(8) {
		dz := row*subCell + subCell/2 - halfVoxel - z
		if abs(dz) < radius {
			half := int32(math.Sqrt(float64(radius*radius-dz*dz))) - subCell/2
			m |= boxMask(interval{x - half, x + half}, interval{z + dz, z + dz})
		}
	}
	return m
}

// A half-plane is looked up by its direction and by how far the cell's centre is inside it. Distances are measured
// along the axes, in which a slack of half a sub-cell takes in exactly the sub-cells that a line touches.
const (
	directionSteps = 32 // in each quadrant
	depthShift     = 2  // four grid units a step
	depthSteps     = 64
)

// halfPlanes[d][k] holds the sub-cells whose centres are in a half-plane.
var halfPlanes = sync.OnceValue(func() *[4 * directionSteps][depthSteps]mask {
	var table [4 * directionSteps][depthSteps]mask
	for direction := range int32(len(table)) {
		perX := abs(direction-2*directionSteps) - directionSteps
		perZ := directionSteps - abs(perX)
		if direction > 2*directionSteps {
			perZ = -perZ
		}
		for bit := range int32(64) {
			offset := perX*(bit%8*subCell+subCell/2-halfVoxel) + perZ*(bit/8*subCell+subCell/2-halfVoxel)
			const step = directionSteps << depthShift
			table[direction][(depthSteps/2*step-offset+step-1)/step] |= 1 << bit
		}
		for k := 1; k < depthSteps; k++ {
			table[direction][k] |= table[direction][k-1]
		}
	}
	return &table
})

// halfPlane is where perX*x + perZ*z is not negative, for an offset x, z from a point on its edge.
type halfPlane struct {
	perX, perZ int64 // in depth steps, in fixed point
	masks      *[depthSteps]mask
}

const halfPlaneShift = 30

// set aims the half-plane along a vector that is not zero, and returns the factor that made it of unit length.
func (h *halfPlane) set(table *[4 * directionSteps][depthSteps]mask, x, z float64) (scale float64) {
	scale = (1 << (halfPlaneShift - depthShift)) / (math.Abs(x) + math.Abs(z))
	h.perX, h.perZ = int64(x*scale), int64(z*scale)
	direction := directionSteps - (h.perX*directionSteps+1<<(halfPlaneShift-depthShift-1))>>(halfPlaneShift-depthShift)
	below := h.perZ >> 63
	h.masks = &table[(direction^below-below)&(4*directionSteps-1)]
	return scale
}

// depth returns how far inside a point is, in fixed point.
func (h *halfPlane) depth(x, z int32) int64 { return h.perX*int64(x) + h.perZ*int64(z) }

// within returns the sub-cells whose centres are within slack of the half-plane, given the depth of the cell's.
func (h *halfPlane) within(depth int64, slack int32) mask {
	k := (depth+1<<(halfPlaneShift-1))>>halfPlaneShift + int64(depthSteps/2+slack>>depthShift)
	return h.masks[clamp(k, depthSteps-1)&(depthSteps-1)]
}

// beyond is like within for the other side of the edge.
func (h *halfPlane) beyond(depth int64, slack int32) mask { return ^h.within(depth, -slack-1) }
