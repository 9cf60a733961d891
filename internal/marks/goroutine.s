//go:build amd64 || 386 || arm64 || arm || riscv64 || ppc64le || s390x

#include "textflag.h"

// Each architecture has its own instruction for moving a pointer. On x86 the address of the
// goroutine's record is in thread-local storage, and elsewhere it is in the register g.
#ifdef GOARCH_amd64
#define STORE_G(to) MOVQ (TLS), AX; MOVQ AX, to
#endif
#ifdef GOARCH_386
#define STORE_G(to) MOVL (TLS), AX; MOVL AX, to
#endif
#ifdef GOARCH_arm
#define STORE_G(to) MOVW g, to
#endif
#ifdef GOARCH_riscv64
#define STORE_G(to) MOV g, to
#endif
#ifndef STORE_G
#define STORE_G(to) MOVD g, to
#endif

TEXT ·goroutineID(SB), NOSPLIT, $0
	STORE_G(ret+0(FP))
	RET
