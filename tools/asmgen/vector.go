package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The functions here let a kernel be written as expressions on eight 32-bit lanes. The second operand of each may be
// in memory.

type vector = reg.VecVirtual

var laneNumbers, leastInteger Mem

// tables has each constant that has been used, all through a vector.
var tables = map[uint64]Mem{}

func defineTables() {
	laneNumbers = GLOBL("laneNumbers", RODATA|NOPTR)
	for lane := range lanes {
		DATA(4*lane, U32(lane))
	}
	leastInteger = all(math.MinInt32)
}

// all returns memory that has a number in every lane.
func all(value int32) Mem { return repeated(uint64(uint32(value)) * (1<<32 + 1)) }

func repeated(pair uint64) Mem {
	if _, known := tables[pair]; !known {
		tables[pair] = GLOBL(fmt.Sprintf("all_%016x", pair), RODATA|NOPTR)
		for k := range lanes / 2 {
			DATA(8*k, U64(pair))
		}
	}
	return tables[pair]
}

func binary(instruction func(...Op)) func(vector, Op) vector {
	return func(a vector, b Op) vector {
		out := YMM()
		instruction(b, a, out)
		return out
	}
}

func fixed(instruction func(a, b, out Op)) func(vector, Op) vector {
	return binary(func(operands ...Op) { instruction(operands[0], operands[1], operands[2]) })
}

var (
	add, sub, mul         = binary(VPADDD), binary(VPSUBD), binary(VPMULLD)
	least, most           = binary(VPMINSD), binary(VPMAXSD)
	mostUnsigned          = binary(VPMAXUD)
	shiftLeft, shiftRight = binary(VPSLLD), binary(VPSRAD)
	greater, equal        = binary(VPCMPGTD), binary(VPCMPEQD)
	and, or, xor          = fixed(VPAND), fixed(VPOR), fixed(VPXOR)
	// unless clears in its second operand the bits that are set in its first.
	unless = fixed(VPANDN)
	// signed negates its first operand where its second is negative.
	signed = fixed(VPSIGND)
)

func unary(instruction func(...Op)) func(Op) vector {
	return func(a Op) vector {
		out := YMM()
		instruction(a, out)
		return out
	}
}

var abs, broadcast = unary(VPABSD), unary(VPBROADCASTD)

func load(from Op) vector {
	out := YMM()
	VMOVDQU(from, out)
	return out
}

func store(to Mem, v vector) { VMOVDQU(v, to) }

// choose takes the lanes of ifSet where the mask is negative, and otherwise those of ifClear.
func choose(mask vector, ifSet Op, ifClear vector) vector {
	out := YMM()
	VBLENDVPS(mask, ifSet, ifClear, out)
	return out
}

// signs returns a bit for each lane that is negative.
func signs(v vector) reg.GPVirtual {
	bits := GP64()
	VMOVMSKPS(v, bits.As32())
	return bits
}

func spread(value reg.GPVirtual) vector {
	low := XMM()
	VMOVD(value.As32(), low)
	return broadcast(low)
}

func constant(value int32) vector { return load(all(value)) }

// spilled keeps a vector on the stack, for want of registers.
func spilled(v vector) Mem {
	slot := AllocLocal(4 * lanes)
	store(slot, v)
	return slot
}

// address returns where a field of a structure is.
func address(field gotypes.Component) Mem {
	basic, err := field.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func field(of gotypes.Component, name string) vector { return broadcast(address(of.Field(name))) }

// integer loads a field of 32 bits into a whole register.
func integer(of gotypes.Component, name string) reg.GPVirtual {
	value := GP64()
	MOVLQSX(address(of.Field(name)), value)
	return value
}

// short loads a field of 16 bits into a whole register.
func short(of gotypes.Component, name string) reg.GPVirtual {
	value := GP64()
	MOVWQSX(address(of.Field(name)), value)
	return value
}

func zero() reg.GPVirtual {
	value := GP64()
	XORL(value.As32(), value.As32())
	return value
}

// plane returns the memory of a slice's cells from an index on.
func plane(slice gotypes.Component, index reg.Register) Mem {
	return Mem{Base: Load(slice.Base(), GP64()), Index: index, Scale: 4}
}

// firstRow returns a line's values in the first cells.
func firstRow(line gotypes.Component) vector {
	return add(mul(field(line, "PerColumn"), laneNumbers), field(line, "At"))
}

// eachLanes repeats a body while an index, which grows by the number of lanes, is below an end.
func eachLanes(label string, index, end reg.Register, body func()) {
	Label(label)
	body()
	ADDQ(Imm(lanes), index)
	CMPQ(index, end)
	JLT(LabelRef(label))
}

func finish() {
	VZEROUPPER()
	RET()
}

func fill() {
	Implement("fillAVX2")
	index, scalar := zero(), GP32()
	Load(Param("value"), scalar)
	value := spread(scalar)
	cells := Mem{Base: Load(Param("plane"), GP64()), Index: index, Scale: 4}
	last := Load(Param("cells"), GP64())
	SUBQ(Imm(lanes), last)
	eachLanes("cells", index, last, func() { store(cells, value) })
	store(cells.Idx(last, 4), value)
	finish()
}
