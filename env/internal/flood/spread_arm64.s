//go:build !purego

#include "textflag.h"

TEXT ·lookUp(SB), NOSPLIT, $0-24
	MOVD  kinds+0(FP), R0
	MOVD  n+8(FP), R1
	MOVD  terrain+16(FP), R2
	VLD1  (R2), [V0.B16]
	VMOVI $15, V1.B16

loop:
	VLD1   (R0), [V2.B16]
	VUMIN  V1.B16, V2.B16, V2.B16
	VTBL   V2.B16, [V0.B16], V2.B16
	VST1.P [V2.B16], 16(R0)
	SUBS   $16, R1
	BNE    loop
	RET

TEXT ·advance(SB), NOSPLIT, $0-57
	MOVD next+0(FP), R0
	MOVD wave+8(FP), R1
	MOVD gates+16(FP), R2
	MOVD first+24(FP), R3
	MOVD length+32(FP), R4
	MOVD n+40(FP), R5
	MOVD width+48(FP), R6
	NEG  R6, R7
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V7.B16, V7.B16, V7.B16 // all that has arrived anywhere

loop:
	FMOVQ  -1(R1), F1
	FMOVQ  1(R1), F2
	ADD    R1, R6, R8
	ADD    R1, R7, R9
	FMOVQ  (R8), F3
	FMOVQ  (R9), F4
	ADD    $16, R1
	VORR   V2.B16, V1.B16, V1.B16
	VORR   V4.B16, V3.B16, V3.B16
	VORR   V3.B16, V1.B16, V1.B16 // the first moves that the neighbours offer
	VLD1   (R3), [V2.B16]
	VCMEQ  V0.B16, V2.B16, V3.B16 // -1 where not reached before
	VLD1.P 16(R2), [V4.B16]
	VCMTST V4.B16, V3.B16, V5.B16 // and not a wall
	VAND   V5.B16, V1.B16, V1.B16 // what arrives now
	VORR   V1.B16, V7.B16, V7.B16
	VORR   V1.B16, V2.B16, V2.B16
	VST1.P [V2.B16], 16(R3)
	VAND   V4.B16, V1.B16, V1.B16
	VST1.P [V1.B16], 16(R0)
	VLD1   (R4), [V6.B16]
	VSUB   V3.B16, V6.B16, V6.B16 // a length grows until its cell is reached
	VST1.P [V6.B16], 16(R4)
	SUBS   $16, R5
	BNE    loop
	VMOV   V7.D[0], R0
	VMOV   V7.D[1], R1
	ORR    R1, R0
	CMP    $0, R0
	CSET   NE, R0
	MOVB   R0, ret+56(FP)
	RET
