//go:build unix

// The C functions that stand for Go ones. C holds handles, never Go pointers.
#include "_cgo_export.h"
#include "binding.h"

#define TILE(...) gopoolTile((uintptr_t)kernel, (struct gopool_numbers){{__VA_ARGS__}})

static void tile1(void *kernel, size_t a) { TILE(a); }
static void tile2(void *kernel, size_t a, size_t b) { TILE(a, b); }
static void tile4(void *kernel, size_t a, size_t b, size_t c, size_t d) { TILE(a, b, c, d); }
static void tile6(void *kernel, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f) { TILE(a, b, c, d, e, f); }
static void tile8(void *kernel, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h) {
	TILE(a, b, c, d, e, f, g, h);
}

void *gopool_tile_trampoline(int symbol) {
	static void *const trampolines[GOPOOL_SYMBOLS] = {
		[GOPOOL_PARALLELIZE_1D] = tile1,   [GOPOOL_COMPUTE_1D] = tile1,
		[GOPOOL_COMPUTE_1D_TILED] = tile2, [GOPOOL_COMPUTE_2D] = tile2,
		[GOPOOL_COMPUTE_2D_TILED] = tile4, [GOPOOL_COMPUTE_3D_TILED] = tile6,
		[GOPOOL_COMPUTE_4D_TILED] = tile8,
	};
	return trampolines[symbol];
}

void *gopool_thread_trampoline(void *entry) {
	gopoolEnter((uintptr_t)entry, 0, 0);
	return NULL;
}

void *gopool_probe_trampoline(void *unused) {
	gopoolProbe();
	gopool_outlast_profile();
	return unused;
}
