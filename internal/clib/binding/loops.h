#ifndef GOPOOL_LOOPS_H
#define GOPOOL_LOOPS_H

#include <stddef.h>
#include <stdint.h>

// Numbers, in binding.go.
struct gopool_numbers {
	size_t at[8];
};

// The library's loops differ only in the arguments that follow the pool, the kernel and its argument.
enum gopool_prototype {
	GOPOOL_1_NUMBER_AND_FLAGS,
	GOPOOL_1_NUMBER,
	GOPOOL_2_NUMBERS,
	GOPOOL_4_NUMBERS,
	GOPOOL_6_NUMBERS,
	GOPOOL_8_NUMBERS,
};

void gopool_c_loop(void *loop, int prototype, void *pool, void *kernel, void *argument,
                   struct gopool_numbers numbers, uint32_t flags);
void gopool_go_loop(void *loop, int prototype, void *pool, uintptr_t key, struct gopool_numbers numbers, uint32_t flags);

#endif
