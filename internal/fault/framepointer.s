//go:build amd64 || arm64

#include "funcdata.h"

// func callAtEndOfFrameChain(f func())
TEXT ·callAtEndOfFrameChain(SB), 0, $16-8
	NO_LOCAL_POINTERS
#ifdef GOARCH_amd64
	MOVQ f+0(FP), AX
	MOVQ AX, 0(SP)
	XORL BP, BP
#else
	MOVD f+0(FP), R0
	MOVD R0, 8(RSP)
	MOVD ZR, R29
#endif
	CALL ·call(SB)

	// Restore the frame pointer from the stack pointer, since the stack may have moved.
#ifdef GOARCH_amd64
	LEAQ 16(SP), BP
#else
	SUB  $8, RSP, R29
#endif
	RET
