//go:build unix

#include "ckernels.h"

#include <pthreadpool.h>

struct context {
	enum bug bug;
	int32_t *out;
	int32_t threads, calls;
	int32_t scratch[TILE];
};

static void tile(void *argument, size_t start, size_t size) {
	struct context *c = argument;
	int32_t own[TILE];
	volatile int32_t *scratch = c->bug == SHARED_SCRATCH ? c->scratch : own;
	int32_t *out = c->out + start;
	for (size_t i = 0; i < size; i++) {
		scratch[i] = (int32_t)(start + i + 1);
	}
	for (size_t i = 0; i < size; i++) {
		out[i] = scratch[size - 1 - i];
	}
	switch (c->bug) {
	case WRITES_PAST_END: out[size] = -1; break;
	case READS_NEIGHBOUR: out[0] += out[size]; break;
	case FOLLOWS_ORDER: out[0] = c->calls++; break;
	case FOLLOWS_THREADS: out[0] = c->threads; break;
	default: break;
	}
}

void ckernels_run(void *pool, enum bug bug, int32_t *out, size_t tiles) {
	struct context c = {.bug = bug, .out = out, .threads = (int32_t)pthreadpool_get_threads_count(pool)};
	// The pool never cuts a C loop's tiles, but C code often sizes them by the thread count.
	size_t size = bug == FOLLOWS_CUT ? TILE / (size_t)c.threads : TILE;
	pthreadpool_compute_1d_tiled(pool, tile, &c, tiles * TILE, size);
}
