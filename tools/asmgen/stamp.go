package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stamp works in three passes, so that each has little to wait for: it finds all distances, then all floors, and then
// lowers their room.
func stamp() {
	Implement("stampAVX2")
	s, f := Dereference(Param("s")), Dereference(Param("f"))
	findDistances(s)
	findReached(s, f)
	lowerRoom(s, f)
	finish()
}

// findDistances also clears the floors.
func findDistances(s gotypes.Component) {
	x, stride := zero(), integer(s, "stride")
	eachLanes("columns", x, stride, func() {
		var across [8]vector
		obstacle, table := GP64(), GP64()
		Load(Param("obstacle"), obstacle)
		LEAQ(plane(s.Field("acrossX"), x), table)
		for row := range across {
			bits := GP64()
			MOVBQZX(obstacle.As8(), bits)
			IMULQ(stride, bits)
			across[row] = load(Mem{Base: table, Index: bits, Scale: 4})
			SHRQ(Imm(8), obstacle)
		}
		at, along, rows := GP64(), Load(s.Field("alongZ").Base(), GP64()), Load(s.Field("alongZ").Len(), GP64())
		MOVQ(x, at)
		distances, floors, none := plane(s.Field("distances"), at), plane(s.Field("floors"), at), constant(0)

		Label("row")
		nearest := add(broadcast(Mem{Base: along}), across[0])
		for row := 1; row < len(across); row++ {
			nearest = least(nearest, add(broadcast(Mem{Base: along, Disp: 4 * row}), across[row]))
		}
		store(distances, nearest)
		store(floors, none)
		ADDQ(stride, at)
		ADDQ(Imm(uint64(4*len(across))), along)
		DECQ(rows)
		JGT(LabelRef("row"))
	})
}

func entry(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 4} }

// findReached has no use for vectors, but gains from having no checks and no branches that depend on the links. Lines are
// addressed from their middles.
func findReached(s, f gotypes.Component) {
	links := func(side int) reg.Register { return Load(f.Field("Links").Index(side).Base(), GP64()) }
	beside := func(side int) Mem { return address(s.Field("Beside").Index(side)) }
	middle, outward, floor := integer(s, "stride"), [2]reg.Register{links(0), links(2)}, GP64()
	INCQ(middle)
	IMULQ(integer(s, "reach"), middle)
	LEAQ(plane(s.Field("floors"), middle), middle)
	for dx, from := range []Mem{beside(2), address(s.Field("Own")), beside(0)} {
		MOVL(from, floor.As32())
		MOVL(floor.As32(), Mem{Base: middle, Disp: 4 * (dx - 1)})
	}
	sweep("middle", middle, extentAt(s, zero()), outward, func(dx reg.Register, floor reg.GPVirtual) { MOVL(entry(middle, dx), floor.As32()) })

	for k, name := range []string{"after", "before"} {
		onward, previous, line, dz := links(1+2*k), GP64(), GP64(), zero()
		MOVQ(middle, previous)
		MOVL(beside(1+2*k), floor.As32())
		Label(name)
		INCQ(dz)
		step := integer(s, "stride")
		if name == "before" {
			NEGQ(step)
		}
		LEAQ(entry(previous, step), line)
		MOVL(floor.As32(), Mem{Base: line})
		sweep(name, line, extentAt(s, dz), outward, func(dx reg.Register, floor reg.GPVirtual) {
			MOVL(entry(previous, dx), floor.As32())
			MOVL(entry(onward, floor), floor.As32())
		})
		MOVL(Mem{Base: line}, floor.As32())
		MOVL(entry(onward, floor), floor.As32())
		MOVQ(line, previous)
		CMPL(dz.As32(), address(s.Field("reach")))
		JLT(LabelRef(name))
	}
}

func extentAt(s gotypes.Component, dz reg.Register) Mem {
	extent, slot := GP32(), AllocLocal(8)
	MOVL(plane(s.Field("extent"), dz), extent)
	MOVL(extent, slot)
	return slot
}

// sweep fills in a line from its middle. A floor is the direct one if there is one, or else the next outward.
func sweep(name string, line reg.Register, extent Mem, outward [2]reg.Register, direct func(dx reg.Register, floor reg.GPVirtual)) {
	dx, ends := zero(), [2]reg.GPVirtual{GP64(), GP64()}
	for _, end := range ends {
		MOVL(Mem{Base: line}, end.As32())
	}
	Label(name + "Sweep")
	INCQ(dx)
	for k, end := range ends {
		floor := GP64()
		direct(dx, floor)
		MOVL(entry(outward[k], end), end.As32())
		TESTL(floor.As32(), floor.As32())
		CMOVLNE(floor.As32(), end.As32())
		MOVL(end.As32(), entry(line, dx))
		NEGQ(dx)
	}
	CMPL(dx.As32(), extent)
	JLT(LabelRef(name + "Sweep"))
}

// lowerRoom takes eight floors at once where they are consecutive, as they mostly are.
func lowerRoom(s, f gotypes.Component) {
	at, room := zero(), Load(f.Field("Room").Base(), GP64())
	floors, distances := plane(s.Field("floors"), at), plane(s.Field("distances"), at)
	eachLanes("floors", at, Load(s.Field("floors").Len(), GP64()), func() {
		firsts, none := sub(load(floors), laneNumbers), equal(constant(0), floors)
		first, scalar := fold(firsts, most), GP64()
		CMPQ(signs(or(none, equal(firsts, first))), U32(1<<lanes-1))
		JNE(LabelRef("scattered"))
		VMOVD(first.AsX(), scalar.As32())
		old := load(entry(room, scalar))
		store(entry(room, scalar), choose(none, old, least(old, distances)))
		JMP(LabelRef("lowered"))

		Label("scattered")
		for lane := range lanes {
			old := GP32()
			MOVL(floors.Offset(4*lane), scalar.As32())
			MOVL(entry(room, scalar), old)
			CMPL(old, distances.Offset(4*lane))
			CMOVLGT(distances.Offset(4*lane), old)
			MOVL(old, entry(room, scalar))
		}
		Label("lowered")
	})
}
