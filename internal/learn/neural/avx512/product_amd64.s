//go:build goexperiment.simd && amd64

#include "go_asm.h"
#include "textflag.h"

// This is assembly because the compiler carries only 15 vectors round a loop, and a tile of six rows needs 24.
//
// Z0 to Z23 hold the tile's sums, Z24 to Z27 a row of b, Z28 a number of a, and Z29 the floor. K1 to K4 mask the columns.
// R8 to R13 point at the tile's rows of a, and AX is the offset along them. BX walks down b, and CX counts the depth.
// R15 counts the rows that are left, and R14 walks over what is fetched. DI is the strip.

#define LOAD1(p, a, b, c, d) VMOVUPS.Z (p), K1, a
#define LOAD2(p, a, b, c, d) LOAD1(p, a, b, c, d); VMOVUPS.Z 64(p), K2, b
#define LOAD3(p, a, b, c, d) LOAD2(p, a, b, c, d); VMOVUPS.Z 128(p), K3, c
#define LOAD4(p, a, b, c, d) LOAD3(p, a, b, c, d); VMOVUPS.Z 192(p), K4, d

#define ADD1(p, a, b, c, d) VBROADCASTSS (p)(AX*1), Z28; VFMADD231PS Z24, Z28, a
#define ADD2(p, a, b, c, d) ADD1(p, a, b, c, d); VFMADD231PS Z25, Z28, b
#define ADD3(p, a, b, c, d) ADD2(p, a, b, c, d); VFMADD231PS Z26, Z28, c
#define ADD4(p, a, b, c, d) ADD3(p, a, b, c, d); VFMADD231PS Z27, Z28, d

// In this order, the maximum keeps a sum that is no number.
#define STORE1(a, b, c, d) VMAXPS a, Z29, a; VMOVUPS a, K1, (BX)
#define STORE2(a, b, c, d) STORE1(a, b, c, d); VMAXPS b, Z29, b; VMOVUPS b, K2, 64(BX)
#define STORE3(a, b, c, d) STORE2(a, b, c, d); VMAXPS c, Z29, c; VMOVUPS c, K3, 128(BX)
#define STORE4(a, b, c, d) STORE3(a, b, c, d); VMAXPS d, Z29, d; VMOVUPS d, K4, 192(BX)

// A row beyond the last repeats the one before it, and is not stored.
#define BEGIN_ROW(row, before, p, LOAD, a, b, c, d) \
	MOVQ    before, p; \
	LEAQ    (before)(DX*1), AX; \
	LEAQ    (BX)(SI*1), CX; \
	CMPQ    R15, $row; \
	CMOVQGT AX, p; \
	CMOVQGT CX, BX; \
	LOAD(BX, a, b, c, d)

#define END_ROW(STORE, a, b, c, d) \
	STORE(a, b, c, d); \
	ADDQ SI, BX; \
	DECQ R15; \
	JEQ  done

#define STRIP(LOAD, ADD, STORE) \
	KMOVW        strip_columns+0(DI), K1; \
	KMOVW        strip_columns+2(DI), K2; \
	KMOVW        strip_columns+4(DI), K3; \
	KMOVW        strip_columns+6(DI), K4; \
	VBROADCASTSS strip_floor(DI), Z29; \
	MOVQ         strip_rows(DI), R15; \
	MOVQ         strip_next(DI), R14; \
tile: \
	MOVQ  strip_rows(DI), BX; \
	SUBQ  R15, BX; \
	MOVQ  strip_aRow(DI), DX; \
	MOVQ  BX, R8; \
	IMULQ DX, R8; \
	ADDQ  strip_a(DI), R8; \
	MOVQ  strip_startRow(DI), SI; \
	IMULQ SI, BX; \
	ADDQ  strip_start(DI), BX; \
	LOAD(BX, Z0, Z1, Z2, Z3); \
	BEGIN_ROW(1, R8, R9, LOAD, Z4, Z5, Z6, Z7); \
	BEGIN_ROW(2, R9, R10, LOAD, Z8, Z9, Z10, Z11); \
	BEGIN_ROW(3, R10, R11, LOAD, Z12, Z13, Z14, Z15); \
	BEGIN_ROW(4, R11, R12, LOAD, Z16, Z17, Z18, Z19); \
	BEGIN_ROW(5, R12, R13, LOAD, Z20, Z21, Z22, Z23); \
	XORQ AX, AX; \
	MOVQ strip_b(DI), BX; \
	MOVQ strip_depth(DI), CX; \
	MOVQ strip_aColumn(DI), DX; \
	MOVQ strip_bRow(DI), SI; \
	PCALIGN $64; \
deeper: \
	LOAD(BX, Z24, Z25, Z26, Z27); \
	ADD(R8, Z0, Z1, Z2, Z3); \
	ADD(R9, Z4, Z5, Z6, Z7); \
	ADD(R10, Z8, Z9, Z10, Z11); \
	ADD(R11, Z12, Z13, Z14, Z15); \
	ADD(R12, Z16, Z17, Z18, Z19); \
	ADD(R13, Z20, Z21, Z22, Z23); \
	PREFETCHT1 (R14); \
	ADDQ strip_nextStep(DI), R14; \
	ADDQ DX, AX; \
	ADDQ SI, BX; \
	DECQ CX; \
	JNE  deeper; \
	MOVQ  strip_resultRow(DI), SI; \
	MOVQ  strip_rows(DI), BX; \
	SUBQ  R15, BX; \
	IMULQ SI, BX; \
	ADDQ  strip_result(DI), BX; \
	END_ROW(STORE, Z0, Z1, Z2, Z3); \
	END_ROW(STORE, Z4, Z5, Z6, Z7); \
	END_ROW(STORE, Z8, Z9, Z10, Z11); \
	END_ROW(STORE, Z12, Z13, Z14, Z15); \
	END_ROW(STORE, Z16, Z17, Z18, Z19); \
	END_ROW(STORE, Z20, Z21, Z22, Z23); \
	JMP  tile; \
done: \
	VZEROUPPER

TEXT ·multiplyStrip1(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	STRIP(LOAD1, ADD1, STORE1)
	RET

TEXT ·multiplyStrip2(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	STRIP(LOAD2, ADD2, STORE2)
	RET

TEXT ·multiplyStrip3(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	STRIP(LOAD3, ADD3, STORE3)
	RET

TEXT ·multiplyStrip4(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	STRIP(LOAD4, ADD4, STORE4)
	RET
