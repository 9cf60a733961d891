//go:build unix

// Every shape runs as one pthreadpool_parallelize_1d over its tiles: that is
// the one loop that each copy of the library has, and it takes flags.
#include "_cgo_export.h"
#include "legacy_pthreadpool.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { DISABLE_DENORMALS = 1 };

struct axis {
	size_t range, tile, count;
};

struct loop {
	const char *name;
	void (*function)(void);
	void *argument;
	int rank;
	bool tiled;
	struct axis axes[4];
};

// The library would deadlock on a loop inside a loop.
static _Thread_local bool inside_loop;

static void run_tile(void *context, size_t number) {
	const struct loop *loop = context;
	size_t at[4] = {0}, size[4] = {0};
	for (int n = loop->rank - 1; n >= 0; n--) {
		const struct axis *axis = &loop->axes[n];
		size_t slower = n > 0 ? number / axis->count : 0;
		at[n] = (number - slower * axis->count) * axis->tile;
		size[n] = axis->range - at[n] < axis->tile ? axis->range - at[n] : axis->tile;
		number = slower;
	}
	bool was_inside = inside_loop;
	inside_loop = true;
#define CALL(shape, ...) ((legacy_pthreadpool_function_##shape##_t)loop->function)(loop->argument, __VA_ARGS__)
	if (loop->rank == 1) {
		loop->tiled ? CALL(1d_tiled, at[0], size[0]) : CALL(1d, at[0]);
	} else if (loop->rank == 2) {
		loop->tiled ? CALL(2d_tiled, at[0], at[1], size[0], size[1]) : CALL(2d, at[0], at[1]);
	} else if (loop->rank == 3) {
		CALL(3d_tiled, at[0], at[1], at[2], size[0], size[1], size[2]);
	} else {
		CALL(4d_tiled, at[0], at[1], at[2], at[3], size[0], size[1], size[2], size[3]);
	}
	inside_loop = was_inside;
}

static _Noreturn void reject(const struct loop *loop, const char *argument, const char *problem) {
	fprintf(stderr, "pthreadpool: %s: %s %s\n", loop->name, argument, problem);
	abort();
}

static size_t count_tiles(struct loop *loop) {
	static const char *const ranges[] = {"range_i", "range_j", "range_k", "range_l"};
	static const char *const tiles[] = {"tile_i", "tile_j", "tile_k", "tile_l"};
	for (int n = 0; n < loop->rank; n++) {
		if (loop->axes[n].range == 0) {
			return 0;
		}
	}
	if (loop->function == NULL) {
		reject(loop, "function", "is NULL");
	}
	size_t total = 1;
	for (int n = 0; n < loop->rank; n++) {
		struct axis *axis = &loop->axes[n];
		if (axis->tile == 0) {
			reject(loop, tiles[n], "is 0, but must be at least 1");
		}
		axis->count = (axis->range - 1) / axis->tile + 1;
		if (__builtin_mul_overflow(total, axis->count, &total)) {
			reject(loop, ranges[n], "makes the tile count overflow size_t");
		}
	}
	return total;
}

#if defined(__SSE2__)
#define FLUSH_BITS 0x8040
#define GET_FLOAT_MODE() __builtin_ia32_stmxcsr()
#define SET_FLOAT_MODE(mode) __builtin_ia32_ldmxcsr(mode)
#elif defined(__aarch64__)
#define FLUSH_BITS 0x1080000
#define GET_FLOAT_MODE() __extension__({ uint64_t fpcr; __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr)); fpcr; })
#define SET_FLOAT_MODE(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
#else
#define FLUSH_BITS 0
#define GET_FLOAT_MODE() 0
#define SET_FLOAT_MODE(mode) (void)(mode)
#endif

static void run_serially(struct loop *loop, size_t tiles, uint32_t flags) {
	uint64_t mode = GET_FLOAT_MODE();
	if (flags & DISABLE_DENORMALS) {
		SET_FLOAT_MODE(mode | FLUSH_BITS);
	}
	for (size_t number = 0; number < tiles; number++) {
		run_tile(loop, number);
	}
	if (flags & DISABLE_DENORMALS) {
		SET_FLOAT_MODE(mode);
	}
}

typedef void (*parallelize_1d_t)(legacy_pthreadpool_t, legacy_pthreadpool_function_1d_t, void *, size_t, uint32_t);

// Asks Go only once.
static parallelize_1d_t parallelize_1d(void) {
	static void *_Atomic known;
	if (atomic_load(&known) == NULL) {
		atomic_store(&known, legacyabiParallelize1D());
	}
	return (parallelize_1d_t)atomic_load(&known);
}

static void run(legacy_pthreadpool_t pool, struct loop *loop, uint32_t flags) {
	size_t tiles = count_tiles(loop);
	parallelize_1d_t parallelize = tiles > 0 && pool != NULL && !inside_loop ? parallelize_1d() : NULL;
	if (parallelize != NULL) {
		parallelize(pool, run_tile, loop, tiles, flags);
	} else {
		run_serially(loop, tiles, flags);
	}
}

#define RUN(flags, rank, tiled, ...) \
	run(pool, &(struct loop){__func__, (void (*)(void))function, argument, rank, tiled, {__VA_ARGS__}}, flags)
#define TILED(letter) {range_##letter, tile_##letter, 0}
#define UNTILED(letter) {range_##letter, 1, 0}

legacy_pthreadpool_t legacy_pthreadpool_create(size_t threads_count) { return legacyabiCreate(threads_count); }

size_t legacy_pthreadpool_get_threads_count(legacy_pthreadpool_t pool) {
	return pool != NULL ? legacyabiThreadsCount(pool) : 1;
}

void legacy_pthreadpool_destroy(legacy_pthreadpool_t pool) { legacyabiDestroy(pool); }

void legacy_pthreadpool_parallelize_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                       void *argument, size_t range_i, uint32_t flags) {
	RUN(flags, 1, false, UNTILED(i));
}

void legacy_pthreadpool_compute_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                   void *argument, size_t range_i) {
	RUN(0, 1, false, UNTILED(i));
}

void legacy_pthreadpool_compute_1d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                         void *argument, size_t range_i, size_t tile_i) {
	RUN(0, 1, true, TILED(i));
}

void legacy_pthreadpool_compute_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                   void *argument, size_t range_i, size_t range_j) {
	RUN(0, 2, false, UNTILED(i), UNTILED(j));
}

void legacy_pthreadpool_compute_2d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t tile_i, size_t tile_j) {
	RUN(0, 2, true, TILED(i), TILED(j));
}

void legacy_pthreadpool_compute_3d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_3d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k,
                                         size_t tile_i, size_t tile_j, size_t tile_k) {
	RUN(0, 3, true, TILED(i), TILED(j), TILED(k));
}

void legacy_pthreadpool_compute_4d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_4d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k, size_t range_l,
                                         size_t tile_i, size_t tile_j, size_t tile_k, size_t tile_l) {
	RUN(0, 4, true, TILED(i), TILED(j), TILED(k), TILED(l));
}
