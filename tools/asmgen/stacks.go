package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The places of a span's fields, the logarithm of its size, and the kernel's longestClimb.
const (
	spanLowAt, spanTopAt, aboveAt, overAt = 0, 4, 12, 16
	spanShift, longestClimb               = 5, 8
)

// mover has what moving spans to their stacks keeps in registers.
type mover struct {
	planes             gotypes.Component
	spans, added, cell reg.GPVirtual
	// bounds holds the Low, Top and Ground of the span at hand.
	bounds reg.VecVirtual
}

// move follows Spans.take and Stacks.link in one pass, with each half of a span in a vector. It stops at a span that belongs far up its stack.
func move() {
	Implement("moveAVX2")
	s := Dereference(Param("s"))
	m := &mover{planes: Dereference(Param("planes")), spans: GP64(), added: GP64(), cell: GP64(), bounds: XMM()}
	cells, lowest := Load(Param("cells"), GP64()), Load(s.Field("Lowest").Base(), GP64())
	Load(s.Field("Spans").Base(), m.spans)
	Load(s.Field("Spans").Len(), m.added)
	CMPB(address(Param("bare")), Imm(0))
	JEQ(LabelRef("walked"))
	for _, kind := range [][3]string{{"bare", "bareLow", "bareTop"}, {"walked", "low", "top"}} {
		name, low, top, link := kind[0], GP32(), GP32(), GP64()
		Label(name)
		m.findCell(cells)
		lows, tops := plane(m.planes.Field(kind[1]), m.cell), plane(m.planes.Field(kind[2]), m.cell)
		MOVL(lows, low)
		MOVL(tops, top)
		CMPL(top, I32(math.MinInt32))
		JEQ(LabelRef(name + "Next"))
		LEAQ(entry(lowest, m.cell), link)
		met := m.climb(name, link, low)
		MOVL(U32(math.MaxInt32), lows)
		MOVL(U32(1<<31), tops)
		surfaces := m.take(name == "bare", low, top)
		CMPL(top, met.Offset(spanLowAt))
		JGT(LabelRef(name + "Merge"))
		m.insert(link, surfaces)
		Label(name + "Next")
		BLSRQ(cells, cells)
		JNE(LabelRef(name))
		JMP(LabelRef("done"))
		Label(name + "Merge")
		m.mergeUpwards(name, met, surfaces)
	}
	Label("done")
	Store(m.added, Dereference(Param("s")).Field("Spans").Len())
	Store(cells, ReturnIndex(0))
	finish()
}

func (m *mover) findCell(cells reg.Register) {
	row := GP64()
	TZCNTQ(cells, m.cell)
	MOVQ(m.cell, row)
	ANDL(Imm(lanes-1), m.cell.As32())
	SHRL(Imm(3), row.As32())
	IMULL(address(Param("stride")), row.As32())
	ADDL(address(Param("first")), m.cell.As32())
	ADDL(row.As32(), m.cell.As32())
}

// spanAt returns the span that a link names.
func (m *mover) spanAt(link Mem) Mem {
	offset := GP64()
	MOVL(link, offset.As32())
	SHLQ(Imm(spanShift), offset)
	return Mem{Base: m.spans, Index: offset, Scale: 1}
}

// climb moves a link on to the first span that is not wholly below a height, and returns that.
func (m *mover) climb(name string, link, low reg.Register) Mem {
	climbs := GP32()
	MOVL(U32(longestClimb), climbs)
	Label(name + "Climb")
	met := m.spanAt(Mem{Base: link})
	CMPL(low, met.Offset(spanTopAt))
	JLT(LabelRef(name + "Met"))
	LEAQ(met.Offset(aboveAt), link)
	DECL(climbs)
	JGE(LabelRef(name + "Climb"))
	JMP(LabelRef("done"))
	Label(name + "Met")
	return met
}

// take sets the bounds, and returns the two surfaces, which it empties in the planes.
func (m *mover) take(bare bool, low, top reg.Register) reg.VecVirtual {
	both, ground := XMM(), GP32()
	VMOVD(low, m.bounds)
	VPINSRD(Imm(1), top, m.bounds, m.bounds)
	if bare {
		VPINSRD(Imm(2), leastInteger, m.bounds, m.bounds)
		VMOVDQU(repeated(1<<63), both)
		return both
	}
	MOVL(top, ground)
	SUBL(address(m.planes.Field("Headroom")), ground)
	VPINSRD(Imm(2), ground, m.bounds, m.bounds)
	VPXOR(both, both, both)
	for lane, name := range []string{"overTilt", "over", "nearTilt", "near"} {
		at := plane(m.planes.Field(name), m.cell)
		VPINSRD(Imm(uint64(lane)), at, both, both)
		if lane%2 == 1 {
			MOVL(U32(1<<31), at)
		}
	}
	return both
}

func (m *mover) insert(link reg.Register, surfaces reg.VecVirtual) {
	offset := GP64()
	MOVQ(m.added, offset)
	SHLQ(Imm(spanShift), offset)
	span := Mem{Base: m.spans, Index: offset, Scale: 1}
	VPINSRD(Imm(3), Mem{Base: link}, m.bounds, m.bounds)
	VMOVDQU(m.bounds, span)
	VMOVDQU(surfaces, span.Offset(overAt))
	MOVL(m.added.As32(), Mem{Base: link})
	INCQ(m.added)
}

// mergeUpwards merges the span at hand into one of the stack, and then those above that it has grown to meet.
func (m *mover) mergeUpwards(name string, met Mem, surfaces reg.VecVirtual) {
	VPINSRD(Imm(3), met.Offset(aboveAt), m.bounds, m.bounds)
	Label(name + "Absorb")
	old, lesser, greater, top := XMM(), XMM(), XMM(), GP32()
	VPMINSD(met, m.bounds, lesser)
	VPMAXSD(met, m.bounds, greater)
	VPBLENDD(Imm(0b0001), lesser, m.bounds, m.bounds)
	VPBLENDD(Imm(0b0110), greater, m.bounds, m.bounds)
	VMOVDQU(m.bounds, met)
	VMOVDQU(met.Offset(overAt), old)
	VPCMPGTQ(old, surfaces, greater)
	VBLENDVPD(greater, surfaces, old, old)
	VMOVDQU(old, met.Offset(overAt))
	above := m.spanAt(met.Offset(aboveAt))
	VPEXTRD(Imm(1), m.bounds, top)
	CMPL(top, above.Offset(spanLowAt))
	JLE(LabelRef(name + "Next"))
	VMOVDQU(above, m.bounds)
	VMOVDQU(above.Offset(overAt), surfaces)
	JMP(LabelRef(name + "Absorb"))
}
