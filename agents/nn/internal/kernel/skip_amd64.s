//go:build !purego

#include "textflag.h"
#include "go_asm.h"

TEXT ·listAVX2(SB), NOSPLIT, $0-56
	MOVQ         lists+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         rows+24(FP), R8
	MOVQ         cols+32(FP), R9
	MOVL         bRow+40(FP), AX
	MOVQ         compress+48(FP), R10
	VMOVD        AX, X0
	VPBROADCASTD X0, Y5
	VPMOVZXBD    (255*8)(R10), Y6
	VPMULLD      Y5, Y6, Y6 // the offsets of the first eight rows
	VPSLLD       $3, Y5, Y5
	VXORPS       Y7, Y7, Y7

row:
	VMOVDQA Y6, Y4
	XORQ    AX, AX
	XORQ    CX, CX
	JMP     test

eight:
	VMOVUPS   (SI)(AX*4), Y0
	VCMPPS    $4, Y7, Y0, Y1 // not 0, which a NaN is not either
	VMOVMSKPS Y1, DX
	VPMOVZXBD (R10)(DX*8), Y1
	VPERMPS   Y0, Y1, Y0
	VPERMD    Y4, Y1, Y1
	VMOVUPS   Y0, list_weights(DI)(CX*4)
	VMOVDQU   Y1, list_offsets(DI)(CX*4)
	VPADDD    Y5, Y4, Y4
	POPCNTL   DX, DX
	ADDQ      DX, CX
	ADDQ      $8, AX

test:
	CMPQ AX, R9
	JLT  eight
	MOVQ CX, list_length(DI)
	ADDQ $list__size, DI
	ADDQ aRow+16(FP), SI
	DECQ R8
	JNZ  row
	VZEROUPPER
	RET

#define EACH(OP) OP(0, Y0); OP(32, Y1); OP(64, Y2); OP(96, Y3); OP(128, Y4); OP(160, Y5); OP(192, Y6); OP(224, Y7)
#define LOAD(at, V) VMOVUPS at(SI), V
#define WEIGH(at, V) VFMADD231PS at(BX)(DX*1), Y8, V
#define STORE(at, V) VMAXPS V, Y9, V; VMOVUPS V, at(DI)

TEXT ·weighAVX2(SB), NOSPLIT, $0-8
	MOVQ         w+0(FP), AX
	MOVQ         weighing_lists(AX), R8
	MOVQ         weighing_rows(AX), R9
	MOVQ         weighing_b(AX), BX
	MOVQ         weighing_init(AX), SI
	MOVQ         weighing_c(AX), DI
	VBROADCASTSS weighing_floor(AX), Y9

row:
	EACH(LOAD)
	ADDQ  weighing_initRow(AX), SI
	PREFETCHT0 (SI)
	PREFETCHT0 64(SI)
	PREFETCHT0 128(SI)
	PREFETCHT0 192(SI)
	MOVQ  list_length(R8), R10
	XORQ  CX, CX
	TESTQ R10, R10
	JZ    store
	PCALIGN $32

next:
	MOVLQSX      list_offsets(R8)(CX*4), DX
	VBROADCASTSS list_weights(R8)(CX*4), Y8
	EACH(WEIGH)
	INCQ         CX
	CMPQ         CX, R10
	JLT          next

store:
	EACH(STORE)
	ADDQ weighing_cRow(AX), DI
	ADDQ $list__size, R8
	DECQ R9
	JNZ  row
	VZEROUPPER
	RET
