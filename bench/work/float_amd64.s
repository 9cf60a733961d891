#include "textflag.h"

// The loops have their instructions in the order that GCC gives the same kernels in C. The order
// changes their speed by a few per cent.

#define ZERO(a, b) VXORPS a, a, a; VXORPS b, b, b

// func avx2Rows(out, matrix, vector []float32)
TEXT ·avx2Rows(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), BX
	MOVQ matrix_base+24(FP), SI
	MOVQ vector_base+48(FP), DX
	MOVQ vector_len+56(FP), CX
	LEAQ (DX)(CX*4), CX
	PCALIGN $32

row:
	ZERO(Y0, Y1)
	ZERO(Y2, Y3)
	MOVQ DX, AX

columns:
	VMOVUPS     (AX), Y4
	VMOVUPS     32(AX), Y5
	SUBQ        $-128, AX
	SUBQ        $-128, SI
	VMOVUPS     -64(AX), Y6
	VMOVUPS     -32(AX), Y7
	VFMADD231PS -128(SI), Y4, Y0
	VFMADD231PS -96(SI), Y5, Y1
	VFMADD231PS -64(SI), Y6, Y2
	VFMADD231PS -32(SI), Y7, Y3
	CMPQ        AX, CX
	JB          columns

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
	DECL         BX
	JNZ          row
	VZEROUPPER
	RET

#define PIXEL(address, a, b) VBROADCASTSS address, Y10; VFMADD231PS Y8, Y10, a; VFMADD231PS Y9, Y10, b
#define STORE(a, b) VMAXPS Y8, a, a; VMAXPS Y8, b, b; VMOVUPS a, (DI); VMOVUPS b, 32(DI); LEAQ (DI)(R11*4), DI

// func avx2Patch(out, in, weights []float32, window, depth, line, channels, width int)
TEXT ·avx2Patch(SB), NOSPLIT, $0-112
	MOVQ  out_base+0(FP), DI
	MOVQ  in_base+24(FP), R13
	MOVQ  width+104(FP), R14
	MOVQ  depth+80(FP), R8
	MOVQ  line+88(FP), R10
	MOVQ  channels+96(FP), R11
	MOVQ  R8, R12
	IMULQ window+72(FP), R12
	LEAQ  (R8)(R8*2), R9

fourPixels:
	MOVQ R13, SI
	MOVQ weights_base+48(FP), DX
	MOVQ window+72(FP), BX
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
	ADDQ    $4, AX
	ADDQ    $64, DX
	PIXEL(-4(AX), Y0, Y1)
	PIXEL(-4(AX)(R8*4), Y2, Y3)
	PIXEL(-4(AX)(R8*8), Y4, Y5)
	PIXEL(-4(AX)(R9*4), Y6, Y7)
	CMPQ    AX, CX
	JB      value
	PCALIGN $32 // a jump across this boundary would slow the loop on Skylake

	LEAQ   (SI)(R10*4), SI
	DECQ   BX
	JNZ    line
	VXORPS Y8, Y8, Y8
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	LEAQ   (R13)(R8*8), R13
	LEAQ   (R13)(R8*8), R13
	SUBQ   $4, R14
	JNZ    fourPixels
	VZEROUPPER
	RET

// func avx2AddScaled(out []float32, weights []int8, scale float32)
TEXT ·avx2AddScaled(SB), NOSPLIT, $0-52
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         weights_base+24(FP), SI
	VBROADCASTSS scale+48(FP), Y0
	XORL         AX, AX
	JMP          test
	PCALIGN      $32

eight:
	VPMOVSXBD   (SI)(AX*1), Y1
	VCVTDQ2PS   Y1, Y1
	VFMADD213PS (DI)(AX*4), Y0, Y1
	VMOVUPS     Y1, (DI)(AX*4)
	ADDQ        $8, AX

test:
	CMPQ AX, CX
	JB   eight
	VZEROUPPER
	RET
