package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// wordBytes is how much text is loaded for a number, which ends with it.
const wordBytes = 16

func eachByte(b byte) Mem { return repeated(uint64(b) * 0x0101010101010101) }

// table defines rows of so many bytes, and returns the first's address.
func table(name string, rows, width int, row func(i int) []uint64) reg.Register {
	data, first := GLOBL(name, RODATA|NOPTR), GP64()
	for i := range rows {
		for k, word := range row(i) {
			DATA(width*i+8*k, U64(word))
		}
	}
	LEAQ(data, first)
	return first
}

func wordOf(byteAt func(i int) byte) []uint64 {
	var word [wordBytes / 8]uint64
	for i := range wordBytes {
		word[i/8] |= uint64(byteAt(i)) << (8 * (i % 8))
	}
	return word[:]
}

// bytesWhere returns a bit for each of a line's first 64 bytes that passes a test.
func bytesWhere(line reg.Register, test func(text Mem) vector) reg.GPVirtual {
	lower, upper := GP64(), GP64()
	for half, bits := range []reg.GPVirtual{lower, upper} {
		VPMOVMSKB(test(Mem{Base: line, Disp: 32 * half}), bits.As32())
	}
	SHLQ(Imm(32), upper)
	ORQ(upper, lower)
	return lower
}

// takeStop clears the lowest of some bits and gives its place, or gives up.
func takeStop(bits, place reg.Register) {
	TZCNTQ(bits, place)
	JCS(LabelRef("done"))
	BLSRQ(bits, bits)
}

// skipReturn moves a place in a line on to its line feed, or gives up if the line does not end there.
func skipReturn(line, place reg.Register) {
	CMPW(Mem{Base: line, Index: place, Scale: 1}, U16('\r'|'\n'<<8))
	JNE(LabelRef("feed"))
	INCQ(place)
	Label("feed")
	CMPB(Mem{Base: line, Index: place, Scale: 1}, Imm('\n'))
	JNE(LabelRef("done"))
}

// vertices finds the ends of a line's numbers first, so that neither they nor the next line wait for one another.
func vertices() {
	Implement("verticesAVX2")
	line, into, count := Load(Param("text"), GP64()), Load(Param("into"), GP64()), zero()
	ADDQ(address(Param("at")), line)
	last := AllocLocal(8)
	end := Load(Param("text"), GP64())
	ADDQ(address(Param("last")), end)
	MOVQ(end, last)
	// Each length has the mask of its bytes, and each place of a point the order that closes its gap and its power of ten.
	n := &numbers{
		lengths: table("lengths", wordBytes, wordBytes, func(length int) []uint64 {
			return wordOf(func(i int) byte { return byte((wordBytes - 1 - length - i) >> 8) })
		}),
		points: table("points", wordBytes+1, 2*wordBytes, func(point int) []uint64 {
			order := wordOf(func(i int) byte {
				if i <= point && point < wordBytes {
					i--
				}
				return byte(i)
			})
			return append(order, math.Float64bits(math.Pow10(max(wordBytes-1-point, 0))), uint64(1+min(wordBytes-point, 1)))
		}),
	}

	Label("line")
	CMPQ(line, last)
	JGT(LabelRef("done"))
	CMPW(Mem{Base: line}, U16('v'|' '<<8))
	JNE(LabelRef("done"))
	gaps := bytesWhere(line, func(text Mem) vector { return binary(VPCMPGTB)(load(eachByte(' '+1)), text) })
	ANDQ(I8(-4), gaps)
	before := GP64()
	MOVQ(U32(1), before)
	for axis := range 3 {
		after := GP64()
		takeStop(gaps, after)
		if axis < 2 {
			CMPB(Mem{Base: line, Index: after, Scale: 1}, Imm(' '))
			JNE(LabelRef("done"))
		}
		n.read(line, before, after, Mem{Base: into, Disp: 8 * axis})
		before = after
	}
	skipReturn(line, before)
	LEAQ(Mem{Base: line, Index: before, Scale: 1, Disp: 1}, line)
	ADDQ(Imm(24), into)
	INCQ(count)
	CMPQ(count, address(Param("most")))
	JLT(LabelRef("line"))

	Label("done")
	SUBQ(address(Param("text")), line)
	Store(count, Return("count"))
	Store(line, Return("next"))
	finish()
}

type numbers struct{ lengths, points reg.Register }

// read stores the number between two places of a line, or gives up.
func (n *numbers) read(line, before, after reg.Register, into Mem) {
	negative, length, point, scratch := zero(), GP64(), GP64(), GP64()
	CMPB(Mem{Base: line, Index: before, Scale: 1, Disp: 1}, Imm('-'))
	SETEQ(negative.As8())
	LEAQ(Mem{Base: after, Disp: -1}, length)
	SUBQ(before, length)
	SUBQ(negative, length)
	CMPQ(length, Imm(wordBytes))
	JCC(LabelRef("done"))

	digits, other := XMM(), XMM()
	VMOVDQU(Mem{Base: line, Index: after, Scale: 1, Disp: -wordBytes}, digits)
	VPXOR(eachByte('0'), digits, digits)
	LEAQ(Mem{Base: length, Index: length, Scale: 1}, scratch)
	VPAND(Mem{Base: n.lengths, Index: scratch, Scale: wordBytes / 2}, digits, digits)
	VPCMPEQB(eachByte('.'^'0'), digits, other)
	VPMOVMSKB(other, point.As32())
	ORL(U32(1<<wordBytes), point.As32())
	TZCNTL(point.As32(), point.As32())
	SHLQ(Imm(5), point)
	row := Mem{Base: n.points, Index: point, Scale: 1}
	CMPQ(length, row.Offset(wordBytes+8)) // the least length that has a digit
	JLT(LabelRef("done"))
	VPSHUFB(row, digits, digits)
	VPSUBUSB(eachByte(9), digits, other)
	VPTEST(other, other)
	JNE(LabelRef("done"))

	VPMADDUBSW(all(0x010a010a), digits, digits)
	VPMADDWD(all(100|1<<16), digits, digits)
	VPACKUSDW(digits, digits, digits)
	VPMADDWD(all(10000|1<<16), digits, digits)
	VCVTDQ2PD(digits, digits)
	VUNPCKHPD(digits, digits, other)
	VMULSD(repeated(math.Float64bits(1e8)), digits, digits)
	VADDSD(other, digits, digits)
	// Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
	VDIVSD(row.Offset(wordBytes), digits, digits)
	SHLQ(Imm(63), negative)
	VMOVQ(negative, other)
	VPOR(other, digits, digits)
	VMOVSD(digits, into)
}
