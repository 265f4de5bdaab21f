package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func mark() {
	Implement("markAVX2")
	s, b := Dereference(Param("s")), Dereference(Param("b"))
	CMPQ(short(b, "Kind"), Imm(ground))
	JLT(LabelRef("Gentle"))
	JGT(LabelRef("Steep"))
	for _, kind := range []string{"Ground", "Gentle", "Steep"} {
		Label(kind)
		markKind(s, b, kind)
	}
}

// markKind takes a row of the block at a time. It goes from the last to the first, so that each row's bits are shifted
// into place by those of the rows after.
func markKind(s, b gotypes.Component, kind string) {
	row, stride := short(b, "Rows"), integer(s, "Stride")
	DECQ(row)
	cell, lastRow := integer(b, "Cell"), spread(row)
	offset := GP64()
	MOVQ(row, offset)
	IMULQ(stride, offset)
	ADDQ(offset, cell)

	var lines [4]vector // the edges, then the plane
	var steps [4]Op
	for k, line := range []gotypes.Component{b.Field("Edges").Index(0), b.Field("Edges").Index(1), b.Field("Edges").Index(2), b.Field("Plane")} {
		step := field(line, "PerRow")
		lines[k], steps[k] = add(firstRow(line), mul(step, lastRow)), spilled(step)
	}
	// The first edge is made to stay negative in the lanes beyond the block.
	lines[0] = choose(greater(spread(short(b, "Columns")), laneNumbers), lines[0], shiftRight(load(leastInteger), Imm(1)))
	base, spread, headroom := spilled(field(b, "Base")), field(b, "Spread"), spilled(field(s, "Headroom"))

	var bounds func(y vector) (low, high vector)
	if kind == "Steep" {
		bounds = steepBounds(s, b, row, spread)
	} else {
		bounds = gentleBounds(kind, field(b, "Low"), field(b, "High"), spread)
	}
	lows, tops := plane(s.Field("low"), cell), plane(s.Field("top"), cell)
	markGround := func(_, _, _ vector) {}
	if kind == "Ground" {
		markGround = groundMarker(s, b, cell, lines[:3])
	}
	missed, apart := GP64(), zero()
	MOVQ(I32(-1), missed)

	Label(kind + "Row")
	y := add(shiftRight(lines[3], Imm(fraction)), base)
	low, high := bounds(y)
	top, outside := add(high, headroom), or(or(lines[0], lines[1]), lines[2])
	oldLow, oldTop := load(lows), load(tops)
	away := unless(outside, xor(greater(top, oldLow), greater(oldTop, low)))
	for _, bits := range []struct {
		all reg.GPVirtual
		row vector
	}{{missed, outside}, {apart, away}} {
		SHLQ(Imm(lanes), bits.all)
		ORQ(signs(bits.row), bits.all)
	}
	skipped := or(outside, away)
	store(lows, choose(skipped, oldLow, least(oldLow, low)))
	store(tops, choose(skipped, oldTop, most(oldTop, top)))
	markGround(skipped, y, high)
	for k, line := range lines {
		VPSUBD(steps[k], line, line)
	}
	SUBQ(stride, cell)
	DECQ(row)
	JGE(LabelRef(kind + "Row"))

	NOTQ(missed)
	Store(missed, Return("touched"))
	Store(apart, Return("apart"))
	finish()
}

// gentleBounds also holds the height of ground within the face's.
func gentleBounds(kind string, lowest, highest, spread vector) func(vector) (low, high vector) {
	return func(y vector) (low, high vector) {
		if kind == "Ground" {
			VPMINSD(highest, most(y, lowest), y)
			return most(sub(y, spread), lowest), least(add(y, spread), highest)
		}
		return least(most(sub(y, spread), lowest), highest), least(most(add(y, spread), lowest), highest)
	}
}

func steepBounds(s, b gotypes.Component, row reg.Register, spread vector) func(vector) (low, high vector) {
	column, firstRow := short(b, "Column"), short(b, "Row")
	columnLow, columnHigh := load(plane(s.Field("columns").Field("lows"), column)), load(plane(s.Field("columns").Field("highs"), column))
	inRows := func(name string) Mem {
		first := GP64()
		LEAQ(plane(s.Field("rows").Field(name), firstRow), first)
		return Mem{Base: first, Index: row, Scale: 4}
	}
	rowLows, rowHighs := inRows("lows"), inRows("highs")
	return func(y vector) (low, high vector) {
		lowest, highest := broadcast(rowLows), broadcast(rowHighs)
		low, high = most(most(sub(y, spread), lowest), columnLow), least(least(add(y, spread), highest), columnHigh)
		return least(most(least(low, high), lowest), highest), least(most(most(low, high), lowest), highest)
	}
}

func groundMarker(s, b gotypes.Component, cell reg.Register, edges []vector) func(skipped, y, high vector) {
	var insets [3]Mem
	for k := range insets {
		insets[k] = spilled(broadcast(address(b.Field("Insets").Index(k))))
	}
	tilt := spilled(field(b, "Tilt"))
	planes := map[string]Mem{}
	for _, name := range []string{"ground", "near", "nearTilt", "over", "overTilt"} {
		planes[name] = plane(s.Field(name), cell)
	}
	raise := func(name string, y vector) {
		old := load(planes[name])
		store(planes[name+"Tilt"], mostUnsigned(unless(greater(y, old), planes[name+"Tilt"]), unless(greater(old, y), tilt)))
		store(planes[name], most(old, y))
	}
	return func(skipped, y, high vector) {
		store(planes["ground"], most(choose(skipped, leastInteger, high), planes["ground"]))
		raise("near", choose(skipped, leastInteger, y))
		for k, edge := range edges {
			skipped = or(skipped, sub(edge, insets[k]))
		}
		raise("over", choose(skipped, leastInteger, y))
	}
}
