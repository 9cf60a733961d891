#include "kernels.h"
#include "legacy_pthreadpool.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int cells[7][5][4][3], calls, arrived, flushed;

static void mark4(void *unused, size_t i, size_t j, size_t k, size_t l, size_t a, size_t b, size_t c, size_t d) {
	(void)unused;
	calls++;
	for (size_t n = 0; n < a * b * c * d; n++) {
		cells[i + n % a][j + n / a % b][k + n / a / b % c][l + n / a / b / c]++;
	}
}
static void mark3(void *p, size_t i, size_t j, size_t k, size_t a, size_t b, size_t c) { mark4(p, i, j, k, 0, a, b, c, 3); }
static void mark2(void *p, size_t i, size_t j, size_t a, size_t b) { mark3(p, i, j, 0, a, b, 4); }
static void mark1(void *p, size_t i, size_t a) { mark2(p, i, 0, a, 5); }
static void at2(void *p, size_t i, size_t j) { mark2(p, i, j, 1, 1); }
static void at1(void *p, size_t i) { mark1(p, i, 1); }

// Prints the calls since the last report, and how many cells were marked once.
static void report(const char *name) {
	int once = 0;
	for (int n = 0; n < 7 * 5 * 4 * 3; n++) {
		once += atomic_exchange(&cells[n % 7][n / 7 % 5][n / 35 % 4][n / 140], 0) == 1;
	}
	printf("%s %d/%d\n", name, atomic_exchange(&calls, 0), once);
}

static void nest(void *pool, size_t i) {
	(void)i;
	pthreadpool_compute_1d(pool, at1, NULL, 7);
}

// Returns only if every thread of the pool takes an item.
static void meet(void *pool, size_t i) {
	(void)i;
	volatile float tiny = 0x1p-126f;
	tiny *= 0.5f;
	flushed += tiny == 0;
	for (arrived++; arrived % pthreadpool_get_threads_count(pool) != 0;) {
		usleep(50);
	}
}

void run_all(void *handle) {
	pthreadpool_t pool = handle;
	size_t threads = pthreadpool_get_threads_count(pool);
	pthreadpool_parallelize_1d(pool, meet, pool, threads, 1);
	pthreadpool_parallelize_1d(pool, meet, pool, threads, 0);
	printf("threads %zu, flushed %d\n", threads, flushed);
	pthreadpool_compute_1d(pool, at1, NULL, 7);
	report("1d");
	pthreadpool_compute_1d_tiled(pool, mark1, NULL, 7, 3);
	report("1d_tiled");
	pthreadpool_compute_2d(pool, at2, NULL, 7, 5);
	report("2d");
	pthreadpool_compute_2d_tiled(pool, mark2, NULL, 7, 5, 3, SIZE_MAX);
	report("2d_tiled");
	pthreadpool_compute_3d_tiled(pool, mark3, NULL, 7, 5, 4, 3, 2, 3);
	report("3d_tiled");
	pthreadpool_compute_4d_tiled(pool, mark4, NULL, 7, 5, 4, 3, 3, 2, 3, 2);
	report("4d_tiled");
	pthreadpool_compute_3d_tiled(pool, mark3, NULL, 7, 0, 4, 0, 0, 0);
	report("empty");
	pthreadpool_compute_1d(pool, nest, pool, 4);
	report("nested");
	fflush(stdout);
}

void run_on_own_pool(void) {
	pthreadpool_t pool = pthreadpool_create(3);
	run_all(pool);
	pthreadpool_destroy(pool);
}

void run_zero_tile(void) { pthreadpool_compute_2d_tiled(NULL, mark2, NULL, 7, 5, 3, 0); }
void run_overflow(void) { pthreadpool_compute_2d(NULL, at2, NULL, SIZE_MAX, 2); }
