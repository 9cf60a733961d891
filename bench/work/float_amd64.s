#include "textflag.h"

#define ZERO(a, b) VXORPS a, a, a; VXORPS b, b, b
#define TERM(offset, sum) VMOVUPS offset(DX)(AX*4), Y4; VFMADD231PS offset(SI), Y4, sum

// func avx2Rows(out, matrix, vector []float32)
TEXT ·avx2Rows(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), BX
	MOVQ matrix_base+24(FP), SI
	MOVQ vector_base+48(FP), DX
	MOVQ vector_len+56(FP), CX

row:
	ZERO(Y0, Y1)
	ZERO(Y2, Y3)
	XORQ AX, AX
	PCALIGN $32

columns:
	TERM(0, Y0)
	TERM(32, Y1)
	TERM(64, Y2)
	TERM(96, Y3)
	ADDQ $128, SI
	ADDQ $32, AX
	CMPQ AX, CX
	JB   columns

	VADDPS       Y1, Y0, Y0
	VADDPS       Y3, Y2, Y2
	VADDPS       Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0
	VMOVSS       X0, (DI)
	ADDQ         $4, DI
	DECQ         BX
	JNZ          row
	VZEROUPPER
	RET

#define PIXEL(address, a, b) VBROADCASTSS address, Y10; VFMADD231PS Y8, Y10, a; VFMADD231PS Y9, Y10, b
#define STORE(a, b) VMAXPS Y8, a, a; VMAXPS Y8, b, b; VMOVUPS a, (DI); VMOVUPS b, 32(DI); LEAQ (DI)(R11*4), DI

// func avx2Patch(out, in, weights []float32, window, depth, line, channels int)
TEXT ·avx2Patch(SB), NOSPLIT, $0-104
	MOVQ  out_base+0(FP), DI
	MOVQ  in_base+24(FP), SI
	MOVQ  weights_base+48(FP), DX
	MOVQ  window+72(FP), BX
	MOVQ  depth+80(FP), R8
	MOVQ  line+88(FP), R10
	MOVQ  channels+96(FP), R11
	MOVQ  R8, R12
	IMULQ BX, R12
	LEAQ  (R8)(R8*2), R9
	ZERO(Y0, Y1)
	ZERO(Y2, Y3)
	ZERO(Y4, Y5)
	ZERO(Y6, Y7)

line:
	MOVQ SI, AX
	LEAQ (SI)(R12*4), CX
	PCALIGN $32

value:
	VMOVUPS (DX), Y8
	VMOVUPS 32(DX), Y9
	PIXEL((AX), Y0, Y1)
	PIXEL((AX)(R8*4), Y2, Y3)
	PIXEL((AX)(R8*8), Y4, Y5)
	PIXEL((AX)(R9*4), Y6, Y7)
	ADDQ    $64, DX
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      value

	LEAQ   (SI)(R10*4), SI
	DECQ   BX
	JNZ    line
	VXORPS Y8, Y8, Y8
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	VZEROUPPER
	RET
