package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
)

// farthest goes down one band of columns after another, so that the inner loop is long. Each lane finds its own first
// farthest cell in a band, and keeps the better of that and the earlier bands'.
func farthest() {
	Implement("farthestAVX2")
	f, x := Dereference(Param("f")), zero()
	heights, stride := Load(Param("heights"), GP64()), integer(f, "Stride")
	bestCells, best := Mem{Base: Load(Param("cells"), GP64())}, Mem{Base: Load(Param("distances"), GP64())}
	sources := []gotypes.Component{f.Field("Edges").Index(0), f.Field("Edges").Index(1), f.Field("Edges").Index(2), f.Field("Plane")}
	var lines, steps [4]vector
	for k, line := range sources {
		steps[k] = field(line, "PerRow")
	}
	strides := field(f, "Stride")
	eachLanes("band", x, integer(f, "Columns"), func() {
		columns := add(spread(x), laneNumbers)
		for k, line := range sources {
			lines[k] = add(mul(field(line, "PerColumn"), columns), field(line, "At"))
		}
		cells, rows, cell := add(columns, field(f, "Cell")), integer(f, "Rows"), integer(f, "Cell")
		ADDQ(x, cell)
		// A lane beyond the rectangle starts with a distance that none exceeds.
		within := greater(field(f, "Columns"), columns)
		worst, worstCells := unless(within, constant(1<<31-1)), constant(0)

		Label("row")
		y := load(Mem{Base: heights, Index: cell, Scale: 4})
		skipped := or(or(lines[0], lines[1]), or(lines[2], equal(y, leastInteger)))
		distance := or(abs(sub(shiftLeft(y, Imm(fraction)), lines[3])), and(skipped, leastInteger))
		VBLENDVPS(greater(distance, worst), cells, worstCells, worstCells)
		VPMAXSD(distance, worst, worst)
		for k, line := range lines {
			VPADDD(steps[k], line, line)
		}
		VPADDD(strides, cells, cells)
		ADDQ(stride, cell)
		DECQ(rows)
		JGT(LabelRef("row"))

		worst = and(worst, greater(field(f, "Columns"), add(spread(x), laneNumbers)))
		better := or(greater(worst, best), and(equal(worst, best), greater(load(bestCells), worstCells)))
		store(bestCells, choose(better, worstCells, load(bestCells)))
		store(best, most(worst, best))
	})
	finish()
}
