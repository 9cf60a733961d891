//go:build unix

// Calls the library's loops through their addresses, which Go cannot do.
#include "loops.h"
#include "../../cpu/floatmode.h"
#include "_cgo_export.h"

#define LOOP(...) ((void (*)(void *, void *, void *, __VA_ARGS__))loop)
#define PAIR size_t, size_t

void gopool_c_loop(void *loop, int prototype, void *pool, void *kernel, void *argument,
                   struct gopool_numbers numbers, uint32_t flags) {
	const size_t *n = numbers.at;
	switch (prototype) {
	case GOPOOL_1_NUMBER_AND_FLAGS:
		LOOP(size_t, uint32_t)(pool, kernel, argument, n[0], flags);
		break;
	case GOPOOL_1_NUMBER:
		LOOP(size_t)(pool, kernel, argument, n[0]);
		break;
	case GOPOOL_2_NUMBERS:
		LOOP(PAIR)(pool, kernel, argument, n[0], n[1]);
		break;
	case GOPOOL_4_NUMBERS:
		LOOP(PAIR, PAIR)(pool, kernel, argument, n[0], n[1], n[2], n[3]);
		break;
	case GOPOOL_6_NUMBERS:
		LOOP(PAIR, PAIR, PAIR)(pool, kernel, argument, n[0], n[1], n[2], n[3], n[4], n[5]);
		break;
	case GOPOOL_8_NUMBERS:
		LOOP(PAIR, PAIR, PAIR, PAIR)(pool, kernel, argument, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]);
		break;
	}
}

// These C kernels pass each tile on to a Go kernel. Their argument is its key.
static void run_tile(void *key, struct gopool_numbers tile) { GOPOOL_IN_DEFAULT_FLOAT_MODE(gopoolRunTile((uintptr_t)key, tile)); }

#define TILE(...) run_tile(key, (struct gopool_numbers){{__VA_ARGS__}})

static void tile1(void *key, size_t a) { TILE(a); }
static void tile2(void *key, size_t a, size_t b) { TILE(a, b); }
static void tile4(void *key, size_t a, size_t b, size_t c, size_t d) { TILE(a, b, c, d); }
static void tile6(void *key, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f) { TILE(a, b, c, d, e, f); }
static void tile8(void *key, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h) {
	TILE(a, b, c, d, e, f, g, h);
}

void gopool_go_loop(void *loop, int prototype, void *pool, uintptr_t key, struct gopool_numbers numbers, uint32_t flags) {
	static void *const kernels[] = {
		[GOPOOL_1_NUMBER_AND_FLAGS] = tile1, [GOPOOL_1_NUMBER] = tile1,  [GOPOOL_2_NUMBERS] = tile2,
		[GOPOOL_4_NUMBERS] = tile4,          [GOPOOL_6_NUMBERS] = tile6, [GOPOOL_8_NUMBERS] = tile8,
	};
	gopool_c_loop(loop, prototype, pool, kernels[prototype], (void *)key, numbers, flags);
}
