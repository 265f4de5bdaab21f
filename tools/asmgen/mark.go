package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// mark keeps its place on the stack, since a row needs every register.
func mark() {
	Implement("markAVX2")
	index, traced, first := AllocLocal(8), AllocLocal(8), zero()
	MOVQ(first, index)
	MOVQ(first, traced)
	block := func() gotypes.Component {
		at := GP64()
		IMUL3Q(U32(4*blockWords), index, at)
		ADDQ(address(Param("blocks")), at)
		return Param("blocks").Dereference(at)
	}

	Label("block")
	s, b := Dereference(Param("s")), block()
	kind := short(b, "Kind")
	CMPQ(kind, Imm(ground))
	JLT(LabelRef("Gentle"))
	JEQ(LabelRef("Ground"))
	CMPQ(kind, Imm(steep))
	JGT(LabelRef("done"))
	triangle := GP64()
	IMUL3Q(U32(4*triangleWords), triangleOf(index), triangle)
	ADDQ(address(Param("triangles")), triangle)
	slice(s, b, Param("triangles").Dereference(triangle).Field("V"))
	for _, kind := range []string{"Steep", "Ground", "Gentle"} {
		Label(kind)
		if kind == "Gentle" {
			skipEmpty(b, index)
		}
		touched, apart := markKind(s, b, kind)
		TESTQ(apart, apart)
		JNE(LabelRef(kind + "Apart"))
		addTrace(block(), touched, index, traced)
		nextBlock(index)
		Label(kind + "Apart")
		Store(apart, Return("apart"))
		JMP(LabelRef("leave"))
	}
	Label("done")
	Store(zero(), Return("apart"))
	Label("leave")
	done := GP64()
	MOVQ(index, done)
	Store(done, Return("done"))
	MOVQ(traced, done)
	Store(done, Return("traced"))
	finish()
}

// triangleOf returns the index of a block's triangle.
func triangleOf(index Mem) reg.Register {
	triangle := Load(Param("pace"), GP64())
	IMULQ(index, triangle)
	ADDQ(address(Param("first")), triangle)
	return triangle
}

// addTrace writes a block's trace down and counts it only if it touches a cell, which spares a branch.
func addTrace(b gotypes.Component, touched reg.Register, index, traced Mem) {
	at, word := GP64(), GP64()
	IMUL3Q(U32(traceBytes), traced, at)
	ADDQ(address(Param("traces")), at)
	t := Param("traces").Dereference(at)
	Store(touched, t.Field("Touched"))
	MOVQ(address(b.Field("Low")), word)
	MOVQ(word, address(t.Field("Heights").Field("Low")))
	MOVL(address(b.Field("Column")), word.As32())
	MOVL(word.As32(), address(t.Field("Column")))
	role := GP64()
	MOVWQSX(address(b.Field("Kind")).Offset(2), role) // avo cannot resolve a field of a named type
	LEAL(Mem{Base: role, Index: triangleOf(index), Scale: 1 << roleBits}, word.As32())
	Store(word.As32(), t.Field("face"))
	NEGQ(touched)
	ADCQ(Imm(0), traced)
}

// skipEmpty goes on to the next block if this one has no columns.
func skipEmpty(b gotypes.Component, index Mem) {
	columns := short(b, "Columns")
	TESTQ(columns, columns)
	JNE(LabelRef("notEmpty"))
	nextBlock(index)
	Store(columns, Return("apart"))
	JMP(LabelRef("leave"))
	Label("notEmpty")
}

// nextBlock jumps to the next block, if there is one.
func nextBlock(index Mem) {
	next := GP64()
	MOVQ(index, next)
	INCQ(next)
	MOVQ(next, index)
	CMPQ(next, address(Param("count")))
	JLT(LabelRef("block"))
}

// markKind takes a row of the block at a time. It goes from the last to the first, so that each row's bits are shifted
// into place by those of the rows after.
func markKind(s, b gotypes.Component, kind string) (touched, apart reg.GPVirtual) {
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
		bounds = steepBounds(s, row, spread)
	} else {
		bounds = gentleBounds(kind, field(b, "Low"), field(b, "High"), spread)
	}
	var lows, tops Mem
	markGround := func(_, _ vector) {}
	if kind == "Ground" {
		lows, tops, markGround = plane(s.Field("low"), cell), plane(s.Field("top"), cell), groundMarker(s, b, cell, lines[:3])
	} else {
		lows, tops = plane(s.Field("bareLow"), cell), plane(s.Field("bareTop"), cell)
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
	markGround(skipped, y)
	for k, line := range lines {
		VPSUBD(steps[k], line, line)
	}
	SUBQ(stride, cell)
	DECQ(row)
	JGE(LabelRef(kind + "Row"))

	NOTQ(missed)
	return missed, apart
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

func steepBounds(s gotypes.Component, row reg.Register, spread vector) func(vector) (low, high vector) {
	bands := func(axis, end string) Mem { return address(s.Field(axis).Field(end).Index(0)) }
	columnLow, columnHigh := load(bands("columns", "lows")), load(bands("columns", "highs"))
	rowLows, rowHighs := bands("rows", "lows").Idx(row, 4), bands("rows", "highs").Idx(row, 4)
	return func(y vector) (low, high vector) {
		lowest, highest := broadcast(rowLows), broadcast(rowHighs)
		low, high = most(most(sub(y, spread), lowest), columnLow), least(least(add(y, spread), highest), columnHigh)
		return least(most(least(low, high), lowest), highest), least(most(most(low, high), lowest), highest)
	}
}

func groundMarker(s, b gotypes.Component, cell reg.Register, edges []vector) func(skipped, y vector) {
	var insets [3]Mem
	for k := range insets {
		insets[k] = spilled(broadcast(address(b.Field("Insets").Index(k))))
	}
	tilt := spilled(field(b, "Tilt"))
	planes := map[string]Mem{}
	for _, name := range []string{"near", "nearTilt", "over", "overTilt"} {
		planes[name] = plane(s.Field(name), cell)
	}
	raise := func(name string, y vector) {
		old := load(planes[name])
		store(planes[name+"Tilt"], mostUnsigned(unless(greater(y, old), planes[name+"Tilt"]), unless(greater(old, y), tilt)))
		store(planes[name], most(old, y))
	}
	return func(skipped, y vector) {
		raise("near", choose(skipped, leastInteger, y))
		for k, edge := range edges {
			skipped = or(skipped, sub(edge, insets[k]))
		}
		raise("over", choose(skipped, leastInteger, y))
	}
}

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
