#include "textflag.h"

// func around(address unsafe.Pointer)
TEXT ·around(SB), NOSPLIT, $0-8
	MOVQ       address+0(FP), AX
	PREFETCHT0 32(AX)
	PREFETCHT0 96(AX)
	PREFETCHT0 -32(AX)
	PREFETCHT0 -96(AX)
	PREFETCHT0 160(AX)
	RET

// func lines(address unsafe.Pointer, bytes int)
TEXT ·lines(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ bytes+8(FP), BX
	ADDQ AX, BX
	ANDQ $-64, AX

next:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         next
	RET
