//go:build !purego

#include "textflag.h"

TEXT ·lookUp(SB), NOSPLIT, $0-24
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

TEXT ·advance(SB), NOSPLIT, $0-57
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

// Neighbours come from permuting the vectors before, at and after a place. Loading them unaligned, so soon after they
// were stored, would stall.
TEXT ·spreadAVX512(SB), NOSPLIT, $0-56
	MOVQ         wave+0(FP), SI
	MOVQ         gates+8(FP), BX
	MOVQ         first+16(FP), R8
	MOVQ         length+24(FP), R9
	MOVQ         n+32(FP), CX
	MOVQ         width+40(FP), DX
	MOVQ         steps+48(FP), R10
	VMOVDQU64    ·lanes(SB), Z8
	MOVL         $1, AX
	VPBROADCASTB AX, Z9
	VPBROADCASTB DX, Z10
	MOVL         $64, AX
	VPBROADCASTB AX, Z11
	VPADDB       Z9, Z8, Z12   // to the right
	VPADDB       Z10, Z8, Z13  // below
	VPADDB       Z11, Z8, Z8
	VPSUBB       Z9, Z8, Z14   // to the left
	VPSUBB       Z10, Z8, Z15  // above
	VPXORQ       Z0, Z0, Z0    // the step

step:
	VPADDB    Z9, Z0, Z0
	VPXORQ    Z7, Z7, Z7 // all that has arrived anywhere
	VPXORQ    Z1, Z1, Z1 // the wave before
	VMOVDQU64 (SI), Z2   // and at the place
	XORQ      AX, AX

loop:
	VMOVDQU64  64(SI)(AX*1), Z3     // and after
	VMOVDQA64  Z1, Z4
	VMOVDQA64  Z2, Z5
	VMOVDQA64  Z2, Z6
	VPERMT2B   Z2, Z14, Z1
	VPERMT2B   Z2, Z15, Z4
	VPERMT2B   Z3, Z12, Z5
	VPERMT2B   Z3, Z13, Z6
	VPTERNLOGD $0xfe, Z5, Z4, Z1    // any of the three
	VPORQ      Z6, Z1, Z1
	VMOVDQU64  (R8)(AX*1), Z4
	VMOVDQU64  (BX)(AX*1), Z5
	VPTESTNMB  Z4, Z4, K1           // not reached before
	VPTESTMB   Z5, Z5, K1, K1       // and not a wall
	VMOVDQU8.Z Z1, K1, Z1           // what arrives now
	VPORQ      Z1, Z7, Z7
	VPORQ      Z1, Z4, Z4
	VMOVDQU64  Z4, (R8)(AX*1)
	VPANDQ     Z5, Z1, Z1
	VMOVDQU64  Z1, (SI)(AX*1)
	VMOVDQU8   Z0, K1, (R9)(AX*1)
	VMOVDQA64  Z2, Z1
	VMOVDQA64  Z3, Z2
	ADDQ       $64, AX
	CMPQ       AX, CX
	JLT        loop
	VPTESTMB   Z7, Z7, K1
	KORTESTQ   K1, K1
	JZ         done
	DECQ       R10
	JNZ        step

done:
	VZEROUPPER
	RET
