package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// faceLines finds the starts of a line's three corners, and then reads their vertex numbers side by side.
func faceLines() {
	Implement("facesAVX2")
	line, into, count := Load(Param("text"), GP64()), Load(Param("into"), GP64()), zero()
	last, highest := Load(Param("text"), GP64()), XMM()
	ADDQ(address(Param("at")), line)
	ADDQ(address(Param("last")), last)
	VPCMPEQD(highest, highest, highest)

	Label("line")
	CMPQ(line, last)
	JGT(LabelRef("done"))
	CMPW(Mem{Base: line}, U16('f'|' '<<8))
	JNE(LabelRef("done"))
	// A corner ends at any byte that is no digit or slash. Those follow one another, and are moved to the least signed values.
	stops := bytesWhere(line, func(text Mem) vector {
		return binary(VPCMPGTB)(binary(VPADDB)(load(text), eachByte(0x80-'/')), eachByte(0x80+'9'-'/'))
	})
	ANDQ(I8(-4), stops)
	words, end := broadcastWord(Mem{Base: line, Disp: 2}), GP64()
	for _, lanesOfWord := range []uint64{0b1100, 0b110000} {
		takeStop(stops, end)
		CMPB(Mem{Base: line, Index: end, Scale: 1}, Imm(' '))
		JNE(LabelRef("done"))
		VPBLENDD(Imm(lanesOfWord), broadcastWord(Mem{Base: line, Index: end, Scale: 1, Disp: 1}), words, words)
	}
	takeStop(stops, end)
	skipReturn(line, end)
	indices := indicesIn(words)
	negative := GP32()
	VMOVMSKPS(indices, negative)
	TESTL(negative, negative)
	JNE(LabelRef("done"))
	VMOVQ(indices, Mem{Base: into})
	VPEXTRD(Imm(2), indices, Mem{Base: into, Disp: 8})
	VPMAXSD(indices, highest, highest)
	LEAQ(Mem{Base: line, Index: end, Scale: 1, Disp: 1}, line)
	ADDQ(Imm(12), into)
	INCQ(count)
	CMPQ(count, address(Param("most")))
	JLT(LabelRef("line"))

	Label("done")
	for _, order := range []uint64{0x4E, 0xB1} {
		other := XMM()
		VPSHUFD(Imm(order), highest, other)
		VPMAXSD(other, highest, highest)
	}
	needed := GP32()
	VMOVD(highest, needed)
	INCL(needed)
	SUBQ(address(Param("text")), line)
	Store(count, Return("count"))
	Store(line, Return("next"))
	Store(needed, Return("needed"))
	finish()
}

var broadcastWord = unary(VPBROADCASTQ)

// indicesIn returns one less than the number at the start of each word, or -1 if that has no digits or may have more than seven.
func indicesIn(words vector) reg.VecVirtual {
	digits := xor(words, eachByte('0'))
	others := binary(VPCMPGTB)(digits, eachByte(9))
	leading := unless(others, binary(VPADDQ)(others, all(-1)))
	spareBits := fixed(VPSADBW)(unless(leading, eachByte(8)), all(0))
	digits = unless(binary(VPCMPEQQ)(spareBits, all(0)), binary(VPSLLVQ)(digits, spareBits))
	fours := binary(VPMADDWD)(binary(VPMADDUBSW)(digits, all(0x010a010a)), all(100|1<<16))
	numbers := binary(VPMADDWD)(binary(VPACKUSDW)(fours, fours), all(10000|1<<16))
	indices := XMM()
	VPADDD(all(-1), binary(VPERMQ)(numbers, Imm(0b1000)).AsX(), indices)
	return indices
}
