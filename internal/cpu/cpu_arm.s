#include "textflag.h"

// Go's assembler calls the register FPCR.
TEXT ·readFPSCR(SB), NOSPLIT, $0-4
	MOVW FPCR, R0
	MOVW R0, ret+0(FP)
	RET

TEXT ·writeFPSCR(SB), NOSPLIT, $0-4
	MOVW value+0(FP), R0
	MOVW R0, FPCR
	RET
