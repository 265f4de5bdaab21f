package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// extend takes the floors that are plain: consecutive, and with nothing new behind. It leaves the first that is not to
// the portable code.
func extend() {
	Implement("extendAVX2")
	r, f := Dereference(Param("r")), Dereference(Param("f"))
	n, left, before := integer(r, "Next"), integer(r, "Left"), integer(r, "Next")
	SUBQ(integer(f, "stride"), before)
	rooms, segments, heights := plane(f.Field("Room"), n), plane(f.Field("Segment"), n), plane(f.Field("Height"), n)
	onward, back := plane(f.Field("Links").Index(0), n), plane(f.Field("Links").Index(3), n)
	stored := func(name string) Mem { return spilled(field(r, name)) }
	needed, lowest, highest, number, known := field(r, "Needed"), field(r, "Lowest"), stored("Highest"), stored("Number"), stored("Behind")
	low, high, one, none := field(r, "Low"), field(r, "High"), constant(1), constant(0)

	Label("floors")
	here, y, behind := add(spread(n), laneNumbers), load(heights), load(segments.Idx(before, 4))
	unfit := or(greater(needed, rooms), or(greater(lowest, y), greater(y, highest)))
	// The sign of a segment says that it has no number.
	nothingNew := or(equal(none, back), and(equal(add(spread(before), laneNumbers), back), or(behind, equal(behind, known))))
	wanted := greater(spread(left), laneNumbers)
	plain := signs(unless(unfit, and(and(wanted, nothingNew), equal(add(here, one), onward))))
	count := GP64()
	NOTQ(plain)
	BSFQ(plain, count)
	taken := greater(spread(count), laneNumbers)
	store(segments, choose(taken, number, load(segments)))
	VPMINSD(choose(taken, y, low), low, low)
	VPMAXSD(choose(taken, y, high), high, high)
	CMPQ(count, Imm(lanes))
	JNE(LabelRef("done"))
	ADDQ(Imm(lanes), n)
	ADDQ(Imm(lanes), before)
	SUBQ(Imm(lanes), left)
	JMP(LabelRef("floors"))

	Label("done")
	ADDQ(count, n)
	SUBQ(count, left)
	CMPQ(n, integer(r, "Next"))
	JEQ(LabelRef("unchanged"))
	MOVL(n.As32(), address(r.Field("Next")))
	MOVL(left.As32(), address(r.Field("Left")))
	DECQ(n)
	MOVL(n.As32(), address(r.Field("Last")))
	VMOVD(fold(low, least).AsX(), address(r.Field("Low")))
	VMOVD(fold(high, most).AsX(), address(r.Field("High")))
	Label("unchanged")
	finish()
}

// fold combines all lanes, in each.
func fold(v vector, combine func(vector, Op) vector) vector {
	for _, shuffle := range []struct {
		instruction func(...Op)
		order       uint64
	}{{VPERMQ, 0x4E}, {VPSHUFD, 0x4E}, {VPSHUFD, 0xB1}} {
		v = combine(v, binary(shuffle.instruction)(v, Imm(shuffle.order)))
	}
	return v
}
