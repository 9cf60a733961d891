#include "textflag.h"

// A frame pointer points at the caller's, which the return address follows. The
// top of the stack is g.stack.hi, a goroutine's second word, where cgo reads it too.
TEXT ·followFrames(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ (TLS), DX
	MOVQ 8(DX), DX
	SUBQ $16, DX           // the highest place for a frame
	MOVQ SP, CX            // the last frame
	MOVQ BP, BX            // the next
	MOVQ wanted+0(FP), SI
	XORL AX, AX

next:
	CMPQ BX, CX
	JLS  done
	CMPQ BX, DX
	JHI  done
	MOVQ BX, CX
	MOVQ 8(CX), AX
	MOVQ (CX), BX
	CMPQ AX, SI
	JNE  next

done:
	MOVQ AX, last+8(FP)
	RET
