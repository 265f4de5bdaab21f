package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// appendSigns writes a byte with a bit for each negative lane, and moves on.
func appendSigns(to reg.Register, v vector) {
	MOVB(signs(v).As8(), Mem{Base: to})
	INCQ(to)
}

func findFloors() {
	Implement("findFloorsAVX2")
	f, s, cell := Dereference(Param("f")), Dereference(Param("s")), zero()
	doubts := Load(Param("doubtful"), GP64())
	step, one, ones := field(f, "step"), constant(1), constant(1<<16|1)
	in := map[string]Mem{}
	for _, name := range []string{"top", "over", "overTilt", "near", "nearTilt", "bareLow", "bareTop"} {
		in[name] = plane(s.Field(name), cell)
	}
	eachLanes("cells", cell, integer(f, "cells"), func() {
		near, over, tilt := load(in["near"]), load(in["over"]), load(in["overTilt"])
		top, bareLow, bareTop := load(in["top"]), load(in["bareLow"]), load(in["bareTop"])
		noCeiling := greater(top, bareLow)
		store(in["bareLow"], choose(noCeiling, all(math.MaxInt32), bareLow))
		none := or(equal(near, leastInteger), and(noCeiling, greater(bareTop, add(top, step))))
		rises := binary(VPMADDWD)(unary(VPABSW)(tilt), ones)
		doubtful := unless(none, greater(near, add(add(over, step), shiftRight(add(rises, one), Imm(1)))))
		store(in["over"], choose(none, leastInteger, choose(doubtful, near, over)))
		store(in["overTilt"], choose(doubtful, in["nearTilt"], tilt))
		appendSigns(doubts, doubtful)
	})
	finish()
}

func link() {
	Implement("linkAVX2")
	f, a, b := Dereference(Param("f")), zero(), GP64()
	Load(Param("onward"), b)
	shift := XMM()
	VMOVQ(Load(Param("shift"), GP64()), shift)
	forth := Mem{Base: Load(Param("forth"), GP64()), Index: a, Scale: 4}
	back := Mem{Base: Load(Param("back"), GP64()), Index: b, Scale: 4}
	heights, tilts, ceilings := plane(f.Field("Height"), a), plane(f.Field("Tilt"), a), plane(f.Field("Ceiling"), a)
	step, headroom, rough, eight := field(f, "step"), field(f, "headroom"), constant(roughness), constant(lanes)
	here := load(laneNumbers)
	there := add(here, spread(b))
	rise := func(tilt Mem) vector { return shiftRight(shiftLeft(load(tilt), shift), Imm(16)) }
	eachLanes("cells", a, integer(f, "cells"), func() {
		riseA, riseB := rise(tilts), rise(tilts.Idx(b, 4))
		from, to := load(heights), load(heights.Idx(b, 4))
		jump := abs(sub(sub(to, from), shiftRight(add(riseA, riseB), Imm(1))))
		parted := greater(jump, most(add(shiftRight(abs(sub(riseA, riseB)), Imm(1)), rough), step))
		parted = or(parted, greater(most(from, to), sub(least(load(ceilings), ceilings.Idx(b, 4)), headroom)))
		parted = or(parted, equal(least(from, to), leastInteger))
		store(forth, unless(parted, there))
		store(back, unless(parted, here))
		VPADDD(eight, here, here)
		VPADDD(eight, there, there)
		ADDQ(Imm(lanes), b)
	})
	finish()
}

func below() {
	Implement("belowAVX2")
	cell, limit := zero(), GP32()
	Load(Param("limit"), limit)
	out, limits, values := Load(Param("bits"), GP64()), spread(limit), Mem{Base: Load(Param("plane"), GP64()), Index: cell, Scale: 4}
	eachLanes("cells", cell, Load(Param("cells"), GP64()), func() {
		// Packing works within each half, so the groups of four lanes must be put back in order.
		var under [4]vector
		for k := range under {
			under[k] = greater(limits, values.Offset(4*lanes*k))
		}
		words := binary(VPACKSSDW)
		bytes, bits := binary(VPACKSSWB)(words(under[0], under[1]), words(under[2], under[3])), GP32()
		bytes = binary(VPSHUFD)(binary(VPERMQ)(bytes, Imm(0xd8)), Imm(0xd8))
		VPMOVMSKB(bytes, bits)
		MOVL(bits, Mem{Base: out})
		ADDQ(Imm(4), out)
		ADDQ(Imm(3*lanes), cell)
	})
	finish()
}
