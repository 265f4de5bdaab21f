package main

import (
	"math"

	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
)

// slice takes all eight bands, whether or not the block has so many.
func slice(s, b, corners gotypes.Component) {
	for _, axis := range []struct{ bands, first, along string }{{"columns", "Column", "X"}, {"rows", "Row", "Z"}} {
		near := sub(shiftLeft(add(spread(short(b, axis.first)), laneNumbers), Imm(voxelShift)), field(s, "offset"))
		far, low, high := add(near, all(voxel)), constant(math.MaxInt32), load(leastInteger)
		for k := range 3 {
			from, to := corners.Index(k), corners.Index((k+1)%3)
			fromU, fromY, toU := field(from, axis.along), field(from, "Y"), field(to, axis.along)
			slope := unless(equal(toU, fromU), overSingle(toSingle(sub(field(to, "Y"), fromY)), toSingle(sub(toU, fromU))))
			first, last := least(fromU, toU), most(fromU, toU)
			at := func(u vector) vector { return nearest(timesSingle(slope, toSingle(sub(u, fromU)))) }
			a, b, missed := at(most(near, first)), at(least(far, last)), or(greater(first, far), greater(near, last))
			low, high = choose(missed, low, least(low, add(least(a, b), fromY))), choose(missed, high, most(high, add(most(a, b), fromY)))
		}
		store(address(s.Field(axis.bands).Field("lows").Index(0)), low)
		store(address(s.Field(axis.bands).Field("highs").Index(0)), high)
	}
}
