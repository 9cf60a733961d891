#include "textflag.h"

// The same steps as in frames_amd64.s.
TEXT ·followFrames(SB), NOSPLIT|NOFRAME, $0-16
	MOVD 8(g), R3
	SUB  $16, R3           // the highest place for a frame
	SUB  $16, RSP, R2      // the last frame: here the next lies just below RSP
	MOVD R29, R1           // the next
	MOVD wanted+0(FP), R4
	MOVD ZR, R0

next:
	CMP  R2, R1
	BLS  done
	CMP  R3, R1
	BHI  done
	MOVD R1, R2
	LDP  (R2), (R1, R0)
	CMP  R4, R0
	BNE  next

done:
	MOVD R0, last+8(FP)
	RET
