package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	probeBytes                             = 16
	subCellShift, subCell                  = 5, 32
	directionSteps, depthShift, depthSteps = 32, 2, 64
	// farthestCorner and tallestProbed keep a triangle's products within 32 bits.
	farthestCorner, tallestProbed = 1<<14 - 1, 1<<15 - 1
)

// probes holds eight, one in each lane.
type probes struct {
	// The corners are from the cell's center in XZ. They and the heights asked for are above the lowest corner.
	corners
	low, high, highest Mem
	// middle is the step of depth that a half-plane through the center has, with the slack.
	middle Mem
	// halves has the places in the table of the half-planes that bound each answer.
	halves []Mem
}

var (
	timesSingle, plusSingle, overSingle = binary(VMULPS), binary(VADDPS), binary(VDIVPS)
	toSingle, nearest                   = unary(VCVTDQ2PS), unary(VCVTPS2DQ)
	shiftEachLeft                       = binary(VPSLLVD)
)

func single(value float32) Mem { return all(int32(math.Float32bits(value))) }

func cover() {
	Implement("coverAVX2")
	batch := Dereference(Param("p"))
	asked, covered, index, left := GP64(), GP64(), zero(), zero()
	LEAQ(address(batch.Field("Asked").Index(0).Field("Triangle")), asked)
	LEAQ(address(batch.Field("Covered").Index(0)), covered)
	triangles, table := Load(Param("triangles"), GP64()), Load(Param("table"), GP64())
	everywhere := func(name string) Mem {
		value := GP32()
		Load(Param(name), value)
		return spilled(spread(value))
	}
	slack, offset := everywhere("slack"), everywhere("offset")
	p := &probes{middle: spilled(add(shiftRight(load(slack), Imm(depthShift)), all(depthSteps/2)))}
	eachLanes("probes", index, Load(Param("count"), GP64()), func() {
		large := signs(p.read(asked, triangles, offset))
		MOVQ(index, reg.RCX)
		SHLQ(reg.CL, large)
		ORQ(large, left)
		nx, ny, nz := p.normal()
		facing := spilled(or(ny, all(1)))
		normal := [3]Mem{spilled(signed(nx, facing)), spilled(abs(ny)), spilled(signed(nz, facing))}
		p.boundEdges(facing)
		answer := func(lows, highs [2]vector) {
			for lane, box := range boxMasks(lows, highs, slack) {
				mask, place := GP64(), GP64()
				MOVQ(box, mask)
				for _, half := range p.halves {
					MOVL(half.Offset(4*lane), place.As32())
					ANDQ(Mem{Base: table, Index: place, Scale: 8}, mask)
				}
				MOVQ(mask, Mem{Base: covered, Index: index, Scale: 8, Disp: 8 * lane})
			}
		}
		cut := or(load(p.low), sub(load(p.highest), p.high))
		VPTEST(cut, cut)
		JNE(LabelRef("cut"))
		var lows, highs [2]vector
		lows[0], highs[0] = extremes(p.x)
		lows[1], highs[1] = extremes(p.z)
		answer(lows, highs)
		JMP(LabelRef("answered"))

		Label("cut")
		p.boundPlane(normal[0], normal[1], normal[2])
		answer(p.box())

		Label("answered")
		ADDQ(U32(lanes*probeBytes), asked)
	})
	Store(left, Return("left"))
	finish()
}

// read returns the lanes whose triangles are too large.
func (p *probes) read(asked, triangles reg.Register, offset Mem) (large vector) {
	var rows [4]vector
	var words [3][4]vector
	for k := range rows {
		var pair [2]reg.GPVirtual
		for half := range pair {
			pair[half] = GP64()
			MOVLQSX(Mem{Base: asked, Disp: probeBytes * (k + 4*half)}, pair[half])
			LEAQ(Mem{Base: pair[half], Index: pair[half], Scale: 4}, pair[half])
		}
		for corner := range words {
			at := func(half int) Mem {
				return Mem{Base: triangles, Index: pair[half], Scale: 4 * triangleWords / 5, Disp: 12 * corner}
			}
			words[corner][k] = joined(at(0), at(1))
		}
	}
	for k, corner := range words {
		axes := transposed(corner)
		p.x[k], p.y[k], p.z[k] = spilled(axes[0]), spilled(axes[1]), spilled(axes[2])
	}
	for k := range rows {
		rows[k] = joined(Mem{Base: asked, Disp: probeBytes * k}, Mem{Base: asked, Disp: probeBytes * (k + 4)})
	}
	fields := transposed(rows)
	center := func(cell vector) vector { return sub(add(shiftLeft(cell, Imm(voxelShift)), all(voxel/2)), offset) }
	x, z := center(and(fields[1], all(math.MaxUint16))), center(shiftRight(fields[1], Imm(16)))
	lowest, highest := extremes(p.y)
	p.low, p.high = spilled(sub(most(fields[2], lowest), lowest)), spilled(sub(least(fields[3], highest), lowest))
	highest = sub(highest, lowest)
	p.highest = spilled(highest)
	farthest := constant(0)
	for k := range 3 {
		fromX, fromZ := sub(load(p.x[k]), x), sub(load(p.z[k]), z)
		farthest = most(farthest, most(abs(fromX), abs(fromZ)))
		store(p.x[k], fromX)
		store(p.y[k], sub(load(p.y[k]), lowest))
		store(p.z[k], fromZ)
	}
	return or(greater(farthest, all(farthestCorner)), greater(highest, all(tallestProbed)))
}

// aim also returns the lanes whose vector is zero.
func aim(x, z vector) (direction, scale, none vector) {
	length := plusSingle(toSingle(abs(x)), toSingle(abs(z)))
	scale = overSingle(load(single(1)), length)
	direction = sub(constant(directionSteps), nearest(timesSingle(timesSingle(toSingle(x), scale), single(directionSteps))))
	return signed(direction, or(z, all(1))), scale, equal(length, all(0))
}

// bound adds a half-plane, except in the lanes that are to be left whole. Its place is in the table whatever the input.
func (p *probes) bound(direction, depth, whole vector) {
	step := and(or(least(most(add(depth, p.middle), all(0)), all(depthSteps-1)), whole), all(depthSteps-1))
	p.halves = append(p.halves, spilled(or(shiftLeft(and(direction, all(4*directionSteps-1)), Imm(6)), step)))
}

func (p *probes) boundEdges(facing Mem) {
	for from := range 3 {
		to := (from + 1) % 3
		perX, perZ := signed(sub(load(p.z[to]), p.z[from]), facing), signed(sub(load(p.x[from]), p.x[to]), facing)
		outward := add(mul(perX, p.x[from]), mul(perZ, p.z[from]))
		direction, scale, none := aim(perX, perZ)
		p.bound(direction, nearest(timesSingle(timesSingle(toSingle(outward), scale), single(-1.0/(1<<depthShift)))), none)
	}
}

// boundPlane takes a normal that does not point down.
func (p *probes) boundPlane(nx, ny, nz Mem) {
	uphill, scale, none := aim(sub(constant(0), nx), sub(constant(0), nz))
	perStep, heights := spilled(timesSingle(scale, single(1.0/(3<<depthShift)))), sum(p.y)
	above := func(level Mem) Mem { return spilled(sub(sub(sub(heights, level), level), level)) }
	inputs, halfDone := []Mem{nx, spilled(sum(p.x)), nz, spilled(sum(p.z)), ny, above(p.low), above(p.high)}, 0
	depths := inDoubles(func(in []vector) (out []vector) {
		inXZ, scale := plus(times(in[0], in[1]), times(in[2], in[3])), unary(VCVTPS2PD)(perStep.Offset(16*halfDone))
		halfDone++
		for _, above := range in[5:] {
			depth := mostDouble(leastDouble(times(plus(inXZ, times(in[4], above)), scale), double(depthSteps)), double(-depthSteps))
			VROUNDPD(Imm(0), depth, depth)
			out = append(out, depth)
		}
		return out
	}, inputs...)
	p.bound(uphill, depths[0], or(none, equal(load(p.low), all(0))))
	p.bound(add(uphill, all(2*directionSteps)), sub(constant(0), depths[1]), or(none, equal(load(p.high), p.highest)))
}

// box returns the least and the greatest coordinate, along X and Z, of the triangles' parts between the heights.
func (p *probes) box() (lows, highs [2]vector) {
	lows, highs = [2]vector{constant(voxel), constant(voxel)}, [2]vector{constant(-voxel), constant(-voxel)}
	for from := range 3 {
		to := (from + 1) % 3
		start, end := load(p.y[from]), load(p.y[to])
		bottom := least(start, end)
		missed := or(greater(load(p.low), most(start, end)), greater(bottom, p.high))
		end = sub(end, equal(start, end))
		top, scale := most(start, end), overSingle(load(single(1)), toSingle(sub(end, start)))
		// A weight for each end, side by side, lets one instruction multiply and add.
		weights := func(level Mem) vector {
			at := least(most(bottom, level), top)
			return halves(sub(end, at), sub(at, start))
		}
		lower, upper := weights(p.low), weights(p.high)
		for axis, along := range [2][3]Mem{p.x, p.z} {
			ends := halves(load(along[from]), load(along[to]))
			at := func(weights vector) vector {
				return nearest(timesSingle(toSingle(binary(VPMADDWD)(ends, weights)), scale))
			}
			a, b := at(lower), at(upper)
			lows[axis] = choose(missed, lows[axis], least(lows[axis], least(a, b)))
			highs[axis] = choose(missed, highs[axis], most(highs[axis], most(a, b)))
		}
	}
	return lows, highs
}

// boxMasks returns where each lane's is.
func boxMasks(lows, highs [2]vector, slack Mem) (masks [lanes]Mem) {
	var first, end [2]vector
	for axis := range 2 {
		from := func(v vector, past int32) vector {
			return least(most(shiftRight(add(v, all(past+4*subCell)), Imm(subCellShift)), all(0)), all(8))
		}
		first[axis], end[axis] = from(sub(lows[axis], slack), subCell/2), from(add(highs[axis], slack), subCell/2)
	}
	between := func(first, end vector) vector {
		return unless(shiftEachLeft(constant(-1), end), shiftEachLeft(constant(-1), first))
	}
	columns := mul(between(first[0], end[0]), all(0x01010101))
	firstBit, endBit := shiftLeft(first[1], Imm(3)), shiftLeft(end[1], Imm(3))
	inUpperRows := func(bit vector) vector { return most(sub(bit, all(32)), all(0)) }
	lower, upper := and(columns, between(firstBit, endBit)), and(columns, between(inUpperRows(firstBit), inUpperRows(endBit)))
	for k, interleave := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
		four := spilled(binary(interleave)(lower, upper))
		masks[2*k], masks[2*k+1], masks[2*k+4], masks[2*k+5] = four, four.Offset(8), four.Offset(16), four.Offset(24)
	}
	return masks
}
