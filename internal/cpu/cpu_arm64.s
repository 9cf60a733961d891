#include "textflag.h"

// YIELD does nothing on most cores, while ISB stalls about as long as x86's PAUSE.
TEXT ·Pause(SB), NOSPLIT, $0-0
	ISB $15
	RET

TEXT ·readFloatMode(SB), NOSPLIT, $0-4
	MRS  FPCR, R0
	MOVW R0, ret+0(FP)
	RET

TEXT ·writeFPCR(SB), NOSPLIT, $0-4
	MOVWU value+0(FP), R0
	MSR   R0, FPCR
	RET
