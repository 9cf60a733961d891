// Runs a Loop from kernels.h on the C library. Like NNPACK, it calls the library's function for the
// loop's shape.
#include <dlfcn.h>

#include "kernels.h"

typedef void (*Task)(void);

static void (*parallelize_1d)(void *, Task, const Loop *, size_t, uint32_t);
static void (*parallelize_1d_tiled)(void *, Task, const Loop *, size_t, size_t, uint32_t);
static void (*parallelize_1d_dynamic)(void *, Task, const Loop *, size_t, size_t, uint32_t); // NULL before the Google fork
static void (*parallelize_2d)(void *, Task, const Loop *, size_t, size_t, uint32_t);
static void (*parallelize_2d_tiled)(void *, Task, const Loop *, size_t, size_t, size_t, size_t, uint32_t);

static void *load_library(const char *path) {
	void *library = dlopen(path, RTLD_NOW);
	if (library) {
		*(void **)&parallelize_1d = dlsym(library, "pthreadpool_parallelize_1d");
		*(void **)&parallelize_1d_tiled = dlsym(library, "pthreadpool_parallelize_1d_tile_1d");
		*(void **)&parallelize_1d_dynamic = dlsym(library, "pthreadpool_parallelize_1d_tile_1d_dynamic");
		*(void **)&parallelize_2d = dlsym(library, "pthreadpool_parallelize_2d");
		*(void **)&parallelize_2d_tiled = dlsym(library, "pthreadpool_parallelize_2d_tile_2d");
	}
	return library;
}

// dynamic matters only for a product. Without it, there is one tile for each thread. With it, the
// tiles are smaller.
static void run_on_pool(void *pool, size_t threads, bool dynamic, const Loop *l) {
	const uint32_t disable_denormals = 1;
	switch (l->shape) {
	case TILED_1D:
		parallelize_1d_tiled(pool, (Task)strip, l, l->range_i, l->tile_i, disable_denormals);
		break;
	case PLAIN_2D:
		parallelize_2d(pool, (Task)cell, l, l->range_i, l->range_j, disable_denormals);
		break;
	case TILED_2D:
		parallelize_2d_tiled(pool, (Task)tile, l, l->range_i, l->range_j, l->tile_i, l->tile_j, disable_denormals);
		break;
	case PRODUCT:
		if (dynamic && parallelize_1d_dynamic) {
			parallelize_1d_dynamic(pool, (Task)multiply, l, l->range_i, 16, 0);
		} else {
			size_t blocks = dynamic ? 4 * threads : threads;
			parallelize_1d_tiled(pool, (Task)multiply, l, l->range_i, (l->range_i + blocks - 1) / blocks, 0);
		}
		break;
	case CONVOLUTION:
		parallelize_2d(pool, (Task)convolve, l, l->range_i, l->range_j, 0);
		break;
	default:
		parallelize_1d(pool, (Task)(l->shape == EMPTY ? nothing : item), l, l->range_i, 0);
	}
}
