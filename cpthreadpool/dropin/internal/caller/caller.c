//go:build linux && cgo

#include "_cgo_export.h"

typedef uintptr_t word;

word caller_call(void *function, const word *w) {
	return ((word(*)(word, word, word, word, word, word, word, word, word, word, word, word))function)(
		w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

word caller_kernel_address(void) { return (word)callerKernel; }
