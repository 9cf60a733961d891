//go:build unix

#include "../../../../internal/cpu/floatmode.h"
#include "_cgo_export.h"

#include <fenv.h>
#include <pthread.h>
#include <pthreadpool.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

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

// Long double uses another unit than float on x86, which has a rounding mode of its own.
bool cloops_rounds_upward(void) {
	volatile float one = 1, tiny = 0x1p-60f;
	volatile float sum = one + tiny;
	volatile long double long_one = 1, long_tiny = 0x1p-200L;
	volatile long double long_sum = long_one + long_tiny;
	return sum > 1 && long_sum > 1 && fegetround() == FE_UPWARD;
}

static fenv_t enter(struct mode mode) {
	fenv_t saved;
	fegetenv(&saved);
	gopool_set_float_mode(mode.flush ? GOPOOL_FLUSH_DENORMALS : 0);
	fesetround(mode.round_upward ? FE_UPWARD : FE_TONEAREST);
	return saved;
}

void cloops_in_mode(uintptr_t work, struct mode mode) {
	fenv_t saved = enter(mode);
	call_go((void *)work);
	fesetenv(&saved);
}

struct mode_count {
	uint32_t mode;
	atomic_size_t count;
};

// The sleep lets other threads join the loop, and has Go start threads for other goroutines.
static void count_if_in_mode(void *argument, size_t i) {
	struct mode_count *loop = argument;
	usleep(i % 8 == 0 ? 50 : 0);
	atomic_fetch_add(&loop->count, gopool_float_mode() == loop->mode);
}

size_t cloops_count_in_mode(void *pool, size_t items, struct mode mode) {
	fenv_t saved = enter(mode);
	struct mode_count loop = {gopool_float_mode(), 0};
	pthreadpool_get_threads_count(pool);
	pthreadpool_compute_1d(pool, count_if_in_mode, &loop, items);
	bool is_as_it_was = gopool_float_mode() == loop.mode;
	fesetenv(&saved);
	return is_as_it_was ? loop.count : 0;
}

struct swap {
	size_t threads;
	bool upward;
	atomic_size_t arrived, were_upward;
};

static void swap_rounding(void *argument, size_t i) {
	struct swap *swap = argument;
	atomic_fetch_add(&swap->arrived, 1);
	while (atomic_load(&swap->arrived) < swap->threads) {
		usleep(50);
	}
	if (i > 0) { // the caller has the first item
		atomic_fetch_add(&swap->were_upward, cloops_rounds_upward());
		fesetround(swap->upward ? FE_UPWARD : FE_TONEAREST);
	}
}

size_t cloops_swap_workers_rounding(void *pool, bool upward) {
	struct swap swap = {pthreadpool_get_threads_count(pool), upward, 0, 0};
	pthreadpool_compute_1d(pool, swap_rounding, &swap, swap.threads);
	return swap.were_upward;
}

// Returns the child's wait status, which is 0 if all went well. A child that hangs is ended by its alarm.
int cloops_in_forked_child(void *pool) {
	pid_t child = fork();
	if (child == 0) {
		signal(SIGALRM, SIG_DFL);
		alarm(30);
		bool right = cloops_count(pool, 1000, 1) == 1000 && pthreadpool_get_threads_count(pool) == 1;
		right = right && !legacy_pthreadpool_stopped(pool) && pthreadpool_create(2) == NULL;
		pthreadpool_destroy(pool);
		_exit(!right);
	}
	int status = -1;
	while (child > 0 && waitpid(child, &status, 0) < 0) {
	}
	return status;
}
