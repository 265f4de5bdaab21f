package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// slice takes eight bands at a time, and may go on beyond the last.
func slice() {
	Implement("sliceAVX2")
	s, corners, offset := Dereference(Param("s")), Dereference(Param("t")).Field("V"), GP32()
	Load(Param("offset"), offset)
	start := spread(offset)
	for _, axis := range [][2]string{{"columns", "X"}, {"rows", "Z"}} {
		name, band, end := axis[0], integer(Param(axis[0]), "First"), integer(Param(axis[0]), "Last")
		INCQ(end)
		eachLanes(name, band, end, func() {
			near := sub(shiftLeft(add(spread(band), laneNumbers), Imm(voxelShift)), start)
			far, low, high := add(near, all(voxel)), constant(math.MaxInt32), load(leastInteger)
			for k := range 3 {
				from, to := corners.Index(k), corners.Index((k+1)%3)
				fromU, fromY, toU := field(from, axis[1]), field(from, "Y"), field(to, axis[1])
				slope := unless(equal(toU, fromU), overSingle(toSingle(sub(field(to, "Y"), fromY)), toSingle(sub(toU, fromU))))
				first, last := least(fromU, toU), most(fromU, toU)
				at := func(u vector) vector { return nearest(timesSingle(slope, toSingle(sub(u, fromU)))) }
				a, b, missed := at(most(near, first)), at(least(far, last)), or(greater(first, far), greater(near, last))
				low, high = choose(missed, low, least(low, add(least(a, b), fromY))), choose(missed, high, most(high, add(most(a, b), fromY)))
			}
			store(plane(s.Field(name).Field("lows"), band), low)
			store(plane(s.Field(name).Field("highs"), band), high)
		})
	}
	finish()
}
