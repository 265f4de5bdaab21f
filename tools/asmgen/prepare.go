package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The sizes of a triangle and of a block, in 32-bit words, and the places of a block's fields.
const (
	triangleWords, blockWords = 10, 24

	edgesAt, insetsAt, planeAt                                                = 0, 9, 12
	baseAt, spreadAt, lowAt, highAt, tiltAt, cellAt, cornerAt, sizeAt, kindAt = 15, 16, 17, 18, 19, 20, 21, 22, 23
)

// tallestFace keeps the products of a face that fits one block within 32 bits.
const tallestFace = 1 << 18

// faces holds eight triangles, one in each lane, and their blocks. There are too many values for the registers, so
// each is on the stack.
type faces struct {
	grid gotypes.Component
	// Once the box is known, the corners are from the center of its first cell in XZ.
	corners
	flags Mem
	// skipped are the columns and rows by which the box starts outside the grid.
	skipped              [2]Mem
	small, left, outside Mem
	block                [blockWords]Mem
}

// prepare follows Face for the triangles that fit one block.
func prepare() {
	Implement("prepareAVX2")
	f, index := &faces{grid: Dereference(Param("grid"))}, zero()
	triangles, blocks := Load(Param("triangles"), GP64()), Load(Param("blocks"), GP64())
	eachLanes("triangles", index, Load(Param("count"), GP64()), func() {
		f.read(triangles)
		f.findBox()
		nx, ny, nz := f.normal()
		f.findEdges(ny)
		f.findPlane(nx, ny, nz, f.classify(nx, ny, nz))
		f.write(blocks)
		ADDQ(U32(4*lanes*triangleWords), triangles)
		ADDQ(U32(4*lanes*blockWords), blocks)
	})
	finish()
}

func (f *faces) read(triangles reg.Register) {
	var words [triangleWords]Mem
	for _, first := range []int{0, 4, triangleWords - 4} {
		var rows [4]vector
		for k := range rows {
			at := Mem{Base: triangles, Disp: 4 * (k*triangleWords + first)}
			rows[k] = joined(at, at.Offset(4*4*triangleWords))
		}
		for k, word := range transposed(rows) {
			words[first+k] = spilled(word)
		}
	}
	for k := range 3 {
		f.x[k], f.y[k], f.z[k] = words[3*k], words[3*k+1], words[3*k+2]
	}
	f.flags = words[9]
}

func (f *faces) write(blocks reg.Register) {
	for first := 0; first < blockWords; first += 4 {
		words := f.block[first:]
		for k, row := range transposed([4]vector{load(words[0]), load(words[1]), load(words[2]), load(words[3])}) {
			at := Mem{Base: blocks, Disp: 4 * (k*blockWords + first)}
			VMOVDQU(row.AsX(), at)
			VEXTRACTI128(Imm(1), row, at.Offset(4*4*blockWords))
		}
	}
}

func paired(low, high vector) Mem { return spilled(halves(low, high)) }

// findBox also finds the faces that are left: those that are large or in a clip column. One that is outside the grid gets
// a block of one row and no columns.
func (f *faces) findBox() {
	low, high := extremes(f.y)
	f.block[lowAt], f.block[highAt] = spilled(low), spilled(high)
	left := or(greater(sub(high, low), all(tallestFace-1)), greater(load(f.flags), all(1<<clipColumnShift-1)))
	offset, small := field(f.grid, "Offset"), constant(-1)
	var firsts, sizes [2]vector
	for axis, corners := range [2][3]Mem{f.x, f.z} {
		low, high := extremes(corners)
		small = unless(greater(sub(high, low), all(smallFace-1)), small)
		corner, last := shiftRight(add(low, offset), Imm(voxelShift)), shiftRight(add(high, offset), Imm(voxelShift))
		firsts[axis] = most(corner, all(0))
		sizes[axis] = sub(least(add(last, all(1)), field(f.grid, "Width")), firsts[axis])
		left = or(left, greater(sub(last, corner), all(lanes-1)))
		f.skipped[axis] = spilled(sub(firsts[axis], corner))
		center := sub(add(shiftLeft(corner, Imm(voxelShift)), all(voxel/2)), offset)
		for _, at := range corners {
			store(at, sub(load(at), center))
		}
	}
	outside := greater(constant(1), least(sizes[0], sizes[1]))
	f.small, f.left, f.outside = spilled(small), spilled(left), spilled(outside)
	f.block[cellAt] = spilled(unless(outside, add(mul(add(firsts[1], all(1)), add(field(f.grid, "Width"), all(1))), firsts[0])))
	f.block[cornerAt], f.block[sizeAt] = paired(firsts[0], firsts[1]), paired(unless(outside, sizes[0]), choose(outside, constant(1), sizes[1]))
}

// setLine moves a line to the first cell that is in the grid.
func (f *faces) setLine(place int, at, perColumn, perRow vector) {
	f.block[place] = spilled(add(at, add(mul(perColumn, f.skipped[0]), mul(perRow, f.skipped[1]))))
	f.block[place+1], f.block[place+2] = spilled(perColumn), spilled(perRow)
}

func (f *faces) findEdges(ny vector) {
	facing := or(ny, all(1))
	for from := range 3 {
		to := (from + 1) % 3
		perColumn, perRow := signed(sub(load(f.z[to]), f.z[from]), facing), signed(sub(load(f.x[from]), f.x[to]), facing)
		length, outward := add(abs(perColumn), abs(perRow)), add(mul(perColumn, f.x[from]), mul(perRow, f.z[from]))
		widened := func(by int32) vector { return shiftRight(sub(mul(length, all(by)), outward), Imm(voxelShift)) }
		touches := widened(voxel / 2)
		f.block[insetsAt+from] = spilled(sub(touches, widened(crackWidth)))
		f.setLine(edgesAt+3*from, touches, perColumn, perRow)
	}
}

// classify returns which faces have a plane.
func (f *faces) classify(nx, ny, nz vector) (hasPlane vector) {
	tilt, level := most(abs(nx), abs(nz)), abs(ny)
	gentlest := inDoubles(func(in []vector) []vector {
		return []vector{leastDouble(times(times(in[0], in[1]), double(1.0/voxel)), double(math.MaxInt32))}
	}, spilled(level), spilled(field(f.grid, "Gentlest")))[0]
	marked := func(bit int32) vector { return equal(and(load(f.flags), all(bit)), all(bit)) }
	walkable := marked(walkableFlag)
	box := unless(walkable, f.small)
	hasPlane = unless(box, greater(level, shiftRight(tilt, Imm(8))))
	allowed := and(marked(steepFlag), greater(mul(level, all(steepestGround)), tilt))
	gentle := or(box, unless(unless(allowed, greater(tilt, gentlest)), hasPlane))
	kind := sub(unless(gentle, all(steep)), walkable) // which is -1
	role := choose(walkable, all(walked), and(greater(ny, all(0)), all(supports)))
	f.block[kindAt] = paired(unless(load(f.outside), choose(load(f.left), all(unprepared), kind)), role) // which leaves it gentle
	return hasPlane
}

func (f *faces) findPlane(nx, ny, nz, hasPlane vector) {
	const one = 1 << fraction
	above := sub(sum(f.y), mul(load(f.block[lowAt]), all(3)))
	plane := inDoubles(func(in []vector) []vector {
		scale := over(double(-1), in[1])
		gradientX, gradientZ, perCell := times(in[0], scale), times(in[2], scale), double(voxel*one)
		thrice := minus(minus(in[3], times(gradientX, in[4])), times(gradientZ, in[5]))
		return []vector{times(thrice, double(one/3.0)), times(gradientX, perCell), times(gradientZ, perCell)}
	}, spilled(nx), spilled(ny), spilled(nz), spilled(above), spilled(sum(f.x)), spilled(sum(f.z)))
	height, perColumn, perRow := and(add(plane[0], all(one/2)), hasPlane), and(plane[1], hasPlane), and(plane[2], hasPlane)
	f.setLine(planeAt, and(height, all(one-1)), perColumn, perRow)
	f.block[baseAt] = spilled(and(add(shiftRight(height, Imm(fraction)), f.block[lowAt]), hasPlane))
	spread := shiftRight(add(add(abs(perColumn), abs(perRow)), all(one)), Imm(fraction+1))
	f.block[spreadAt] = spilled(choose(hasPlane, spread, constant(anyHeight)))
	rise := func(perCell vector) vector {
		return most(least(shiftRight(add(perCell, all(one/2)), Imm(fraction)), all(math.MaxInt16)), all(-math.MaxInt16))
	}
	f.block[tiltAt] = paired(rise(perRow), rise(perColumn))
}
