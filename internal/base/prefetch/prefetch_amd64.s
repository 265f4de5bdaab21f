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
