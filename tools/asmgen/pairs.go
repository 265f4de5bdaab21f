package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The sizes of a trace, a filter, a pair and a slice in bytes, and the place of a filter's link to the next.
const (
	traceBytes, filterBytes, pairBytes, sliceBytes = 24, 24, 8, 24
	nextAt                                         = 16
	roleBits                                       = 2
)

// pair has little use for vectors, but gains from having no checks, and all that it needs in registers.
func pair() {
	Implement("pairAVX2")
	p, c, index, room := Dereference(Param("p")), Dereference(Param("c")), Load(Param("next"), GP64()), Load(Param("room"), GP64())
	at := GP64()
	IMUL3Q(U32(traceBytes), index, at)
	ADDQ(address(Param("traces")), at)
	t, filters := Param("traces").Dereference(at), Load(c.Field("filters").Base(), GP64())
	list := AllocLocal(8)
	bodies := endOf(address(p.Field("Bodies").Base()))
	// With the bits of every other number turned over, one comparison tests both ends of both ranges.
	turned := XMM()
	VMOVDQU(repeated(0xffffffff<<32), turned)

	Label("trace")
	cells, window, role := GP64(), short(t, "Column"), integer(t, "face")
	IMULL(address(c.Field("columnBytes")), window.As32())
	ADDQ(short(t, "Row"), window)
	ADDQ(address(c.Field("windows").Base()), window)
	ANDQ(Imm(1<<roleBits-1), role)
	Load(t.Field("Touched"), cells)
	ANDQ(Mem{Base: window}, cells)
	ANDQ(address(p.Field("wanted").Index(0)).Idx(role, 8), cells)
	JNE(LabelRef("hit"))
	Label("nextTrace")
	ADDQ(Imm(traceBytes), at)
	INCQ(index)
	CMPQ(index, address(Param("count")))
	JLT(LabelRef("trace"))
	Label("done")
	setEnd(address(p.Field("Bodies").Base()), bodies)
	Store(index, ReturnIndex(0))
	finish()

	Label("hit")
	IMUL3Q(U32(sliceBytes), role, role)
	LEAQ(address(p.Field("Feet").Index(0).Base()).Idx(role, 1), role)
	MOVQ(role, list)
	feet, heads, heights := endOf(Mem{Base: role}), firstHead(c, t), XMM()
	VPBROADCASTQ(address(t.Field("Heights").Field("Low")), heights)
	VPSHUFD(Imm(0xb1), heights, heights)
	VPXOR(turned, heights, heights)
	leave := func() {
		slice := GP64()
		MOVQ(list, slice)
		setEnd(Mem{Base: slice}, feet)
	}

	Label("cell")
	candidate := GP64()
	TZCNTQ(cells, candidate)
	MOVL(address(p.Field("offsets").Index(0)).Idx(candidate, 4), candidate.As32())
	MOVL(entry(heads, candidate), candidate.As32())

	Label("candidate")
	for _, end := range []reg.Register{feet, bodies} {
		MOVL(candidate.As32(), Mem{Base: end})
		MOVL(index.(reg.GPVirtual).As32(), Mem{Base: end, Disp: 4})
	}
	LEAQ(Mem{Base: candidate, Index: candidate, Scale: 2}, candidate)
	filter, missed, met := Mem{Base: filters, Index: candidate, Scale: filterBytes / 3, Disp: -filterBytes}, XMM(), GP64()
	VPXOR(filter, turned, missed)
	MOVL(filter.Offset(nextAt), candidate.As32())
	VPCMPGTD(heights, missed, missed)
	VPCMPEQQ(all(0), missed, missed)
	VMOVQ(missed, met)
	ANDQ(Imm(pairBytes), met)
	ADDQ(met, feet)
	VPEXTRQ(Imm(1), missed, met)
	ANDQ(Imm(pairBytes), met)
	ADDQ(met, bodies)
	DECQ(room)
	JEQ(LabelRef("full"))
	TESTL(candidate.As32(), candidate.As32())
	JNE(LabelRef("candidate"))
	BLSRQ(cells, cells)
	JNE(LabelRef("cell"))
	leave()
	JMP(LabelRef("nextTrace"))

	Label("full")
	leave()
	JMP(LabelRef("done"))
}

// firstHead returns the address from which the offsets lead to the heads of a trace's cells.
func firstHead(c, t gotypes.Component) reg.Register {
	cell := short(t, "Row")
	IMULL(address(c.Field("stride")), cell.As32())
	ADDQ(short(t, "Column"), cell)
	LEAQ(plane(c.Field("Heads"), cell), cell)
	return cell
}

// endOf returns the address after the last of a slice of pairs.
func endOf(slice Mem) reg.GPVirtual {
	end := GP64()
	IMUL3Q(U32(pairBytes), slice.Offset(8), end)
	ADDQ(slice, end)
	return end
}

// setEnd undoes endOf, and spends the register.
func setEnd(slice Mem, end reg.Register) {
	SUBQ(slice, end)
	SHRQ(Imm(3), end)
	MOVQ(end, slice.Offset(8))
}
