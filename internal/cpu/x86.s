//go:build amd64 || 386

#include "textflag.h"

TEXT ·Pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

TEXT ·readMXCSR(SB), NOSPLIT, $0-4
	STMXCSR ret+0(FP)
	RET

TEXT ·writeMXCSR(SB), NOSPLIT, $0-4
	LDMXCSR value+0(FP)
	RET

TEXT ·readX87(SB), NOSPLIT, $0-2
	FSTCW ret+0(FP)
	RET

TEXT ·writeX87(SB), NOSPLIT, $0-2
	FLDCW value+0(FP)
	RET
