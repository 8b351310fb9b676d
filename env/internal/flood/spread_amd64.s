//go:build !purego

#include "textflag.h"

TEXT ·lookUpAVX2(SB), NOSPLIT, $0-24
	MOVQ           kinds+0(FP), DI
	MOVQ           n+8(FP), CX
	MOVQ           terrain+16(FP), SI
	VBROADCASTI128 (SI), Y0
	MOVL           $15, AX
	VMOVD          AX, X1
	VPBROADCASTB   X1, Y1

loop:
	VPMINUB -32(DI)(CX*1), Y1, Y2
	VPSHUFB Y2, Y0, Y2
	VMOVDQU Y2, -32(DI)(CX*1)
	SUBQ    $32, CX
	JNZ     loop
	VZEROUPPER
	RET

TEXT ·advanceAVX2(SB), NOSPLIT, $0-57
	MOVQ  next+0(FP), DI
	MOVQ  wave+8(FP), SI
	MOVQ  gates+16(FP), BX
	MOVQ  first+24(FP), R8
	MOVQ  length+32(FP), R9
	MOVQ  n+40(FP), CX
	MOVQ  width+48(FP), DX
	LEAQ  (SI)(DX*1), R10 // the row below
	MOVQ  SI, R11
	SUBQ  DX, R11         // the row above
	VPXOR Y0, Y0, Y0
	VPXOR Y7, Y7, Y7      // all that has arrived anywhere
	XORQ  AX, AX

loop:
	VMOVDQU  -1(SI)(AX*1), Y1
	VPOR     1(SI)(AX*1), Y1, Y1
	VPOR     (R10)(AX*1), Y1, Y1
	VPOR     (R11)(AX*1), Y1, Y1 // the first moves that the neighbours offer
	VMOVDQU  (R8)(AX*1), Y2
	VPCMPEQB Y0, Y2, Y3          // -1 where not reached before
	VMOVDQU  (BX)(AX*1), Y4
	VPCMPEQB Y0, Y4, Y5          // -1 at walls
	VPAND    Y3, Y1, Y1
	VPANDN   Y1, Y5, Y1          // what arrives now
	VPOR     Y1, Y7, Y7
	VPOR     Y1, Y2, Y2
	VMOVDQU  Y2, (R8)(AX*1)
	VPAND    Y4, Y1, Y1
	VMOVDQU  Y1, (DI)(AX*1)
	VMOVDQU  (R9)(AX*1), Y6
	VPSUBB   Y3, Y6, Y6          // a length grows until its cell is reached
	VMOVDQU  Y6, (R9)(AX*1)
	ADDQ     $32, AX
	CMPQ     AX, CX
	JLT      loop
	VPTEST   Y7, Y7
	SETNE    ret+56(FP)
	VZEROUPPER
	RET

TEXT ·advanceAVX512(SB), NOSPLIT, $0-57
	MOVQ       next+0(FP), DI
	MOVQ       wave+8(FP), SI
	MOVQ       gates+16(FP), BX
	MOVQ       first+24(FP), R8
	MOVQ       length+32(FP), R9
	MOVQ       n+40(FP), CX
	MOVQ       width+48(FP), DX
	LEAQ       (SI)(DX*1), R10
	MOVQ       SI, R11
	SUBQ       DX, R11
	VPTERNLOGD $0xff, Z0, Z0, Z0 // -1 everywhere
	VPXORQ     Z7, Z7, Z7
	XORQ       AX, AX

loop:
	VMOVDQU64  -1(SI)(AX*1), Z1
	VMOVDQU64  1(SI)(AX*1), Z5
	VPTERNLOGD $0xfe, (R10)(AX*1), Z5, Z1 // any of the three
	VPORQ      (R11)(AX*1), Z1, Z1
	VMOVDQU64  (R8)(AX*1), Z2
	VMOVDQU64  (BX)(AX*1), Z4
	VPTESTNMB  Z2, Z2, K1                 // not reached before
	VPTESTMB   Z4, Z4, K1, K2             // and not a wall
	VMOVDQU8.Z Z1, K2, Z1                 // what arrives now
	VPORQ      Z1, Z7, Z7
	VPORQ      Z1, Z2, Z2
	VMOVDQU64  Z2, (R8)(AX*1)
	VPANDQ     Z4, Z1, Z1
	VMOVDQU64  Z1, (DI)(AX*1)
	VMOVDQU64  (R9)(AX*1), Z6
	VPSUBB     Z0, Z6, K1, Z6
	VMOVDQU64  Z6, (R9)(AX*1)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JLT        loop
	VPTESTMB   Z7, Z7, K1
	KORTESTQ   K1, K1
	SETNE      ret+56(FP)
	VZEROUPPER
	RET
