//go:build unix

#include "_cgo_export.h"

#include <pthread.h>
#include <pthreadpool.h>
#include <stdatomic.h>

static void tile4(void *call, size_t i, size_t j, size_t k, size_t l, size_t a, size_t b, size_t c, size_t d) {
	cloopsTile(((struct call *)call)->kernel, (struct extent){{i, j, k, l}, {a, b, c, d}});
}
static void tile3(void *call, size_t i, size_t j, size_t k, size_t a, size_t b, size_t c) { tile4(call, i, j, k, 0, a, b, c, 1); }
static void tile2(void *call, size_t i, size_t j, size_t a, size_t b) { tile3(call, i, j, 0, a, b, 1); }
static void tile1(void *call, size_t i, size_t a) { tile2(call, i, 0, a, 1); }
static void item2(void *call, size_t i, size_t j) { tile2(call, i, j, 1, 1); }
static void item1(void *call, size_t i) { tile1(call, i, 1); }

void cloops_run(struct call c) {
	const size_t *r = c.extent.at, *t = c.extent.size;
	switch (c.shape) {
	case COMPUTE_1D: pthreadpool_compute_1d(c.pool, item1, &c, r[0]); break;
	case COMPUTE_1D_TILED: pthreadpool_compute_1d_tiled(c.pool, tile1, &c, r[0], t[0]); break;
	case COMPUTE_2D: pthreadpool_compute_2d(c.pool, item2, &c, r[0], r[1]); break;
	case COMPUTE_2D_TILED: pthreadpool_compute_2d_tiled(c.pool, tile2, &c, r[0], r[1], t[0], t[1]); break;
	case COMPUTE_3D_TILED: pthreadpool_compute_3d_tiled(c.pool, tile3, &c, r[0], r[1], r[2], t[0], t[1], t[2]); break;
	case COMPUTE_4D_TILED:
		pthreadpool_compute_4d_tiled(c.pool, tile4, &c, r[0], r[1], r[2], r[3], t[0], t[1], t[2], t[3]);
		break;
	case PARALLELIZE_1D: pthreadpool_parallelize_1d(c.pool, item1, &c, r[0], c.flags); break;
	case PARALLELIZE_1D_TILE_1D: pthreadpool_parallelize_1d_tile_1d(c.pool, tile1, &c, r[0], t[0], c.flags); break;
	case PARALLELIZE_2D: pthreadpool_parallelize_2d(c.pool, item2, &c, r[0], r[1], c.flags); break;
	case PARALLELIZE_2D_TILE_2D: pthreadpool_parallelize_2d_tile_2d(c.pool, tile2, &c, r[0], r[1], t[0], t[1], c.flags); break;
	}
}

static void *call_go(void *work) {
	cloopsTile((uintptr_t)work, (struct extent){0});
	return NULL;
}

int cloops_on_new_thread(uintptr_t work) {
	pthread_t thread;
	int error = pthread_create(&thread, NULL, call_go, (void *)work);
	return error != 0 ? error : pthread_join(thread, NULL);
}

static void add_size(void *sum, size_t i, size_t size) {
	(void)i;
	atomic_fetch_add((atomic_size_t *)sum, size);
}

size_t cloops_count(void *pool, size_t range, size_t tile) {
	atomic_size_t sum = 0;
	pthreadpool_compute_1d_tiled(pool, add_size, &sum, range, tile);
	return sum;
}

bool cloops_flushes(void) {
	volatile float tiny = 0x1p-126f;
	tiny *= 0.5f;
	return tiny == 0;
}
