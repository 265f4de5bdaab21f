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
	reach := add(field(f, "headroom"), step)
	in := map[string]Mem{}
	for _, name := range []string{"top", "ground", "over", "overTilt", "near", "nearTilt"} {
		in[name] = plane(s.Field(name), cell)
	}
	eachLanes("cells", cell, integer(f, "cells"), func() {
		near, over, tilt := load(in["near"]), load(in["over"]), load(in["overTilt"])
		none := or(equal(near, leastInteger), greater(load(in["top"]), add(reach, in["ground"])))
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

func findIrregular() {
	Implement("findIrregularAVX2")
	f, cell := Dereference(Param("f")), zero()
	out, openSky, noLink := Load(Param("irregular"), GP64()), constant(math.MaxInt32), constant(0)
	heights, ceilings := plane(f.Field("Height"), cell), plane(f.Field("Ceiling"), cell)
	var links [4]Mem
	for side := range links {
		links[side] = plane(f.Field("Links").Index(side), cell)
	}
	eachLanes("cells", cell, integer(f, "cells"), func() {
		weakest := least(least(load(links[0]), links[1]), least(load(links[2]), links[3]))
		irregular := or(equal(weakest, noLink), greater(openSky, ceilings))
		appendSigns(out, unless(equal(load(heights), leastInteger), irregular))
	})
	finish()
}
