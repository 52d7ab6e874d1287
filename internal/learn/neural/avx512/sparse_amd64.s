//go:build goexperiment.simd && amd64

#include "go_asm.h"
#include "textflag.h"

// Z0 to Z7 hold a row's sums, Z8 a value, and Z9 the floor. AX counts the values up to CX, where the row ends.
// R11 and R12 walk down the start and the result, and R13 over what is fetched. SI is b, and DI the strip.

#define EACH(DO) DO(0, Z0); DO(64, Z1); DO(128, Z2); DO(192, Z3); DO(256, Z4); DO(320, Z5); DO(384, Z6); DO(448, Z7)

#define LOAD(at, sum) VMOVUPS at(R11), sum
#define ADD(at, sum) VFMADD231PS at(DX), Z8, sum
#define STORE(at, sum) VMAXPS sum, Z9, sum; VMOVUPS sum, at(R12)

TEXT ·multiplySparseStrip(SB), NOSPLIT, $0-32
	MOVQ         s+0(FP), DI
	MOVQ         values+8(FP), R8
	MOVQ         places+16(FP), R9
	MOVQ         bounds+24(FP), R10
	MOVQ         strip_start(DI), R11
	MOVQ         strip_result(DI), R12
	MOVQ         strip_next(DI), R13
	MOVQ         strip_b(DI), SI
	MOVQ         strip_rows(DI), BX
	VBROADCASTSS strip_floor(DI), Z9

row:
	EACH(LOAD)
	MOVQ (R10), AX
	MOVQ 8(R10), CX
	CMPQ AX, CX
	JEQ  summed
	PCALIGN $64

value:
	MOVL         (R9)(AX*4), DX
	LEAQ         (SI)(DX*4), DX
	VBROADCASTSS (R8)(AX*4), Z8
	EACH(ADD)
	PREFETCHT1   (R13)
	ADDQ         strip_nextStep(DI), R13
	INCQ         AX
	CMPQ         AX, CX
	JNE          value

summed:
	EACH(STORE)
	ADDQ strip_startRow(DI), R11
	ADDQ strip_resultRow(DI), R12
	ADDQ $8, R10
	DECQ BX
	JNE  row
	VZEROUPPER
	RET
