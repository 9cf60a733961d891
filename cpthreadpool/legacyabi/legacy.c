//go:build unix

// Each function of legacy_pthreadpool.h describes its loop in a struct loop, and passes that to run.
// The loop then runs in one of three ways:
//
// - On the handle of a Go pool, which is a stand-in for a real pool, Go's side of the package
//   schedules the tiles, and calls legacyabi_run_blocks on each thread.
// - On a real pool, it is one pthreadpool_parallelize_1d over the tiles' numbers. Every version of
//   the C library has that function, and it takes flags.
// - Otherwise it runs on its caller.
#include "../../internal/cpu/floatmode.h"
#include "_cgo_export.h"
#include "legacy_pthreadpool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { DISABLE_DENORMALS = 1 };

struct axis {
	size_t range, tile, count; // count is the number of tiles along the axis
};

struct loop {
	const char *name; // of the function that was called, for error messages
	void (*function)(void);
	void *argument;
	int rank;
	bool tiled;
	struct axis axes[4];
	uint32_t float_mode; // the caller's
};

// Each thread has a set of these bits, which say what kinds of tile it is inside. The set is stored
// under a pthread key, because Go's own linker cannot link a _Thread_local variable.
enum { IN_TILE = 1, IN_TILE_OF_REAL_POOL = 2 };
static pthread_key_t inside_key;

// The child of a fork has none of the parent's other threads, so it can use neither Go nor a pool.
static bool in_forked_child;

static void note_fork(void) { in_forked_child = true; }

#ifdef __GLIBC__
// In glibc, pthread_atfork is a wrapper in a static library, which Go's own linker does not link.
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library);
#define pthread_atfork(prepare, parent, child) __register_atfork(prepare, parent, child, NULL)
#endif

static void prepare_once(void) {
	if (pthread_key_create(&inside_key, NULL) != 0 || pthread_atfork(NULL, NULL, note_fork) != 0) {
		fputs("pthreadpool: the process has no pthread key or no memory left for the legacy_pthreadpool functions\n", stderr);
		abort();
	}
}

__attribute__((constructor)) void legacyabi_prepare(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, prepare_once);
}

static uintptr_t inside(void) { return (uintptr_t)pthread_getspecific(inside_key); }
static void set_inside(uintptr_t set) { pthread_setspecific(inside_key, (void *)set); }

static inline size_t clipped(const struct axis *axis, size_t at) {
	return axis->range - at < axis->tile ? axis->range - at : axis->tile;
}

// The tiles that one thread has claimed, from next to end, and what it needs to claim more without
// returning to Go. See legacyabi_run_blocks and sched.Claims.
struct claims {
	size_t offset, next, end;
	const uint32_t *signal;
	uint64_t *word;
	size_t most, until;
};

static const uint32_t never_raised = 0;

// Claims the block that directly follows the thread's present one. It returns false if there is no such
// block, or if the next claim must be made in Go.
static inline bool claim(struct claims *claims) {
	if (claims->end >= claims->until) {
		return false;
	}
	uint64_t seen = __atomic_load_n(claims->word, __ATOMIC_SEQ_CST);
	size_t first = (uint32_t)seen;
	size_t end = seen >> 32 & 0x3FFFFFFF;
	size_t left = end - first;
	if (first != claims->end || left == 0) {
		return false;
	}
	size_t half = left > 1 ? left / 2 : 1;
	size_t size = half < claims->most ? half : claims->most;
	if (!__atomic_compare_exchange_n(claims->word, &seen, seen + size, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
		return false;
	}
	claims->end += size;
	return true;
}

// Steps past the tile that has just run, and reports whether the thread may run the next one.
static inline bool advance(struct claims *claims) {
	claims->next++;
	if (__atomic_load_n(claims->signal, __ATOMIC_RELAXED) != 0) {
		return false;
	}
	return claims->next < claims->end || claim(claims);
}

// Runs tiles until advance says to stop. Each caller passes a constant rank, so the compiler makes a
// copy for each rank, with the loops over the axes unrolled.
static inline __attribute__((always_inline)) void run_tiles_of_rank(const struct loop *loop, int rank, struct claims *claims) {
	const struct axis *axes = loop->axes;
	size_t at[4] = {0}, first = claims->offset + claims->next;
	for (int n = rank - 1; n >= 0; n--) {
		size_t slower = n > 0 ? first / axes[n].count : 0;
		at[n] = (first - slower * axes[n].count) * axes[n].tile;
		first = slower;
	}
#define CALL(shape, ...) ((legacy_pthreadpool_function_##shape##_t)loop->function)(loop->argument, __VA_ARGS__)
#define SIZE(n) clipped(&axes[n], at[n])
	do {
		if (rank == 1) {
			loop->tiled ? CALL(1d_tiled, at[0], SIZE(0)) : CALL(1d, at[0]);
		} else if (rank == 2) {
			loop->tiled ? CALL(2d_tiled, at[0], at[1], SIZE(0), SIZE(1)) : CALL(2d, at[0], at[1]);
		} else if (rank == 3) {
			CALL(3d_tiled, at[0], at[1], at[2], SIZE(0), SIZE(1), SIZE(2));
		} else {
			CALL(4d_tiled, at[0], at[1], at[2], at[3], SIZE(0), SIZE(1), SIZE(2), SIZE(3));
		}
		// Steps to the next tile, carrying into earlier axes. The test subtracts, since at + tile could overflow.
		int n = rank - 1;
		for (; n > 0 && axes[n].range - at[n] <= axes[n].tile; n--) {
			at[n] = 0;
		}
		at[n] += axes[n].tile;
	} while (advance(claims));
}

static struct legacyabi_progress run_tiles(const struct loop *loop, struct claims claims, uintptr_t kind) {
	uintptr_t before = inside();
	set_inside(before | kind);
	if (loop->rank == 1) {
		run_tiles_of_rank(loop, 1, &claims);
	} else if (loop->rank == 2) {
		run_tiles_of_rank(loop, 2, &claims);
	} else if (loop->rank == 3) {
		run_tiles_of_rank(loop, 3, &claims);
	} else {
		run_tiles_of_rank(loop, 4, &claims);
	}
	set_inside(before);
	return (struct legacyabi_progress){claims.next, claims.end};
}

struct legacyabi_progress legacyabi_run_blocks(uintptr_t loop, size_t offset, struct legacyabi_progress progress,
                                               uint32_t *signal, uint64_t *word, size_t most, size_t until) {
	struct claims claims = {offset, progress.next, progress.end, signal, word, most, until};
	return run_tiles((const struct loop *)loop, claims, IN_TILE);
}

struct legacyabi_description legacyabi_describe(uintptr_t address) {
	const struct loop *loop = (const struct loop *)address;
	struct legacyabi_description description = {.function = (uintptr_t)loop->function, .rank = loop->rank};
	for (int n = 0; n < loop->rank; n++) {
		description.ranges[n] = loop->axes[n].range;
		description.tiles[n] = loop->axes[n].tile;
	}
	return description;
}

// The tiles from first to end, after which the thread claims no more.
static struct claims one_block(size_t first, size_t end) {
	return (struct claims){.next = first, .end = end, .signal = &never_raised};
}

// The library sets the mode that the flags ask for, but does not pass on the caller's.
static void run_tile_of_real_pool(void *argument, size_t tile) {
	const struct loop *loop = argument;
	uint32_t missing = loop->float_mode != 0 ? loop->float_mode & ~gopool_float_mode() : 0;
	gopool_change_float_mode(missing);
	run_tiles(loop, one_block(tile, tile + 1), IN_TILE | IN_TILE_OF_REAL_POOL);
	gopool_change_float_mode(missing);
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

static void run_serially(struct loop *loop, size_t tiles, uint32_t flags) {
	uint32_t mode = loop->float_mode;
	if (flags & DISABLE_DENORMALS) {
		gopool_set_float_mode(mode | GOPOOL_FLUSH_DENORMALS);
	}
	run_tiles(loop, one_block(0, tiles), IN_TILE);
	if (flags & DISABLE_DENORMALS) {
		gopool_set_float_mode(mode);
	}
}

typedef void (*parallelize_1d_t)(legacy_pthreadpool_t, legacy_pthreadpool_function_1d_t, void *, size_t, uint32_t);

// Returns the C library's function, or NULL if the library does not load. The address is cached, to
// spare each loop a call of Go.
static parallelize_1d_t parallelize_1d(void) {
	static void *_Atomic known;
	if (atomic_load(&known) == NULL) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(atomic_store(&known, legacyabiParallelize1D()));
	}
	return (parallelize_1d_t)atomic_load(&known);
}

// Reports whether pool is the handle of a Go pool. Such a handle is odd, while a real pool's address is
// aligned.
static bool is_stand_in(legacy_pthreadpool_t pool) { return (uintptr_t)pool & 1; }

// Reports whether loops on pool can have other threads than their caller.
static bool is_usable(legacy_pthreadpool_t pool) { return pool != NULL && !in_forked_child; }

static void run(legacy_pthreadpool_t pool, struct loop *loop, uint32_t flags) {
	size_t tiles = count_tiles(loop);
	if (tiles == 0) {
		return;
	}
	legacyabi_prepare();
	if (is_usable(pool) && is_stand_in(pool)) {
		gopool_change_float_mode(loop->float_mode); // to the default
		legacyabiRun(pool, (uintptr_t)loop, tiles, flags, loop->float_mode, (inside() & IN_TILE_OF_REAL_POOL) != 0);
		gopool_change_float_mode(loop->float_mode);
	} else if (is_usable(pool) && !inside() && parallelize_1d() != NULL) { // the library deadlocks if its loops nest
		parallelize_1d()(pool, run_tile_of_real_pool, loop, tiles, flags);
	} else {
		run_serially(loop, tiles, flags);
	}
}

#define RUN(flags, rank, tiled, ...) \
	run(pool, &(struct loop){__func__, (void (*)(void))function, argument, rank, tiled, {__VA_ARGS__}, gopool_float_mode()}, flags)
#define TILED(letter) {range_##letter, tile_##letter, 0}
#define UNTILED(letter) {range_##letter, 1, 0}

legacy_pthreadpool_t legacy_pthreadpool_create(size_t threads_count) {
	legacyabi_prepare();
	legacy_pthreadpool_t pool = NULL;
	if (!in_forked_child) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(pool = legacyabiCreate(threads_count));
	}
	return pool;
}

size_t legacy_pthreadpool_get_threads_count(legacy_pthreadpool_t pool) {
	size_t count = 1;
	if (is_usable(pool)) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(count = is_stand_in(pool) ? legacyabiHandleThreads(pool) : legacyabiThreadsCount(pool));
	}
	return count;
}

bool legacy_pthreadpool_stopped(legacy_pthreadpool_t pool) {
	bool stopped = false;
	if (is_usable(pool) && is_stand_in(pool)) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(stopped = legacyabiStopped(pool));
	}
	return stopped;
}

void legacy_pthreadpool_destroy(legacy_pthreadpool_t pool) {
	if (is_usable(pool)) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(is_stand_in(pool) ? legacyabiDestroyHandle(pool) : legacyabiDestroy(pool));
	}
}

void legacy_pthreadpool_parallelize_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                       void *argument, size_t range_i, uint32_t flags) {
	RUN(flags, 1, false, UNTILED(i));
}

void legacy_pthreadpool_parallelize_1d_tile_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                               void *argument, size_t range_i, size_t tile_i, uint32_t flags) {
	RUN(flags, 1, true, TILED(i));
}

void legacy_pthreadpool_parallelize_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                       void *argument, size_t range_i, size_t range_j, uint32_t flags) {
	RUN(flags, 2, false, UNTILED(i), UNTILED(j));
}

void legacy_pthreadpool_parallelize_2d_tile_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                               void *argument, size_t range_i, size_t range_j, size_t tile_i,
                                               size_t tile_j, uint32_t flags) {
	RUN(flags, 2, true, TILED(i), TILED(j));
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
