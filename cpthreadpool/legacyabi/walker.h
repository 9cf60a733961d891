// Walks through the tiles of a C loop of any shape. It serves the functions of this package and of package
// dropin, and is not for users.
//
// Each of those functions describes its loop in a struct gopool_loop. It also has a copy of gopool_walk
// that the compiler has specialised for its shape, so that a tile costs little more than its call.
#ifndef GOPOOL_WALKER_H
#define GOPOOL_WALKER_H

#include "../../internal/cpu/floatmode.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define GOPOOL_INLINE static inline __attribute__((always_inline))
#define GOPOOL_UNROLLED _Pragma("GCC unroll 6")

enum { GOPOOL_MAX_RANK = 6 };
enum { GOPOOL_DISABLE_DENORMALS = 1, GOPOOL_YIELD_WORKERS = 2 };

// The parameters that a kernel takes between its argument and its tile. A microarchitecture index (uarch) is
// always the default that the loop was given.
enum gopool_extras {
	GOPOOL_NOTHING,
	GOPOOL_THREAD,           // size_t
	GOPOOL_THREAD_AS_ID,     // uint32_t
	GOPOOL_UARCH,            // uint32_t
	GOPOOL_UARCH_AND_THREAD, // uint32_t and size_t
};

// A kernel gets a start for each axis, and then a size for each of the last few axes, the tiled ones.
struct gopool_shape {
	int rank, tiled_axes;
	bool dynamic; // one call covers as many neighbouring tiles as the thread has claimed
	enum gopool_extras extras;
};

struct gopool_axis {
	size_t range, tile, count; // count is the number of tiles along the axis
};

// The tiles that one thread has claimed, from next to end, and what it needs to claim more without
// returning to Go. The last four fields are those of sched.Claims.
struct gopool_claims {
	size_t offset; // the number that tile 0 of the claims has in the loop
	size_t next, end;
	const uint32_t *signal;
	uint64_t *word;
	size_t most, until;
};

struct gopool_loop {
	const char *name; // of the function that was called, for error messages
	void (*walk)(const struct gopool_loop *loop, struct gopool_claims *claims, size_t thread);
	void (*kernel)(void);
	void *argument;
	uint32_t flags, uarch;
	uint32_t float_mode; // the caller's
	int rank;
	bool dynamic;
	size_t tiles;
	struct gopool_axis axes[GOPOOL_MAX_RANK];
};

// GOPOOL_NUMBERS_n(X) is X(0) to X(n-1). It writes out lists of n parameters or arguments.
#define GOPOOL_NUMBERS_1(X) X(0)
#define GOPOOL_NUMBERS_2(X) GOPOOL_NUMBERS_1(X) X(1)
#define GOPOOL_NUMBERS_3(X) GOPOOL_NUMBERS_2(X) X(2)
#define GOPOOL_NUMBERS_4(X) GOPOOL_NUMBERS_3(X) X(3)
#define GOPOOL_NUMBERS_5(X) GOPOOL_NUMBERS_4(X) X(4)
#define GOPOOL_NUMBERS_6(X) GOPOOL_NUMBERS_5(X) X(5)
#define GOPOOL_NUMBERS_7(X) GOPOOL_NUMBERS_6(X) X(6)
#define GOPOOL_NUMBERS_8(X) GOPOOL_NUMBERS_7(X) X(7)

// Calls the kernel with its argument, with an id if it takes one, and with that many numbers.
GOPOOL_INLINE void gopool_call(const struct gopool_loop *loop, bool takes_id, uint32_t id, int count, const size_t *numbers) {
#define TYPE(n) , size_t
#define VALUE(n) , numbers[n]
#define CASE(count) \
	case count: \
		if (takes_id) { \
			((void (*)(void *, uint32_t GOPOOL_NUMBERS_##count(TYPE)))loop->kernel)(loop->argument, id GOPOOL_NUMBERS_##count(VALUE)); \
		} else { \
			((void (*)(void * GOPOOL_NUMBERS_##count(TYPE)))loop->kernel)(loop->argument GOPOOL_NUMBERS_##count(VALUE)); \
		} \
		break;
	switch (count) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) }
#undef TYPE
#undef VALUE
#undef CASE
}

// The part of a loop that one call of the kernel covers.
struct gopool_box {
	size_t start[GOPOOL_MAX_RANK], size[GOPOOL_MAX_RANK];
};

GOPOOL_INLINE void gopool_run_box(const struct gopool_loop *loop, struct gopool_shape shape, const struct gopool_box *box, size_t thread) {
	size_t numbers[8] = {0};
	int count = 0;
	if (shape.extras == GOPOOL_THREAD || shape.extras == GOPOOL_UARCH_AND_THREAD) {
		numbers[count++] = thread;
	}
	GOPOOL_UNROLLED for (int n = 0; n < shape.rank; n++) {
		numbers[count++] = box->start[n];
	}
	GOPOOL_UNROLLED for (int n = shape.rank - shape.tiled_axes; n < shape.rank; n++) {
		numbers[count++] = box->size[n];
	}
	bool takes_id = shape.extras >= GOPOOL_THREAD_AS_ID;
	gopool_call(loop, takes_id, shape.extras == GOPOOL_THREAD_AS_ID ? thread : loop->uarch, count, numbers);
}

GOPOOL_INLINE size_t gopool_min(size_t a, size_t b) { return a < b ? a : b; }

// Puts the box at the start of a tile.
GOPOOL_INLINE void gopool_seek(struct gopool_box *box, const struct gopool_axis *axes, int rank, size_t tile) {
	GOPOOL_UNROLLED for (int n = rank - 1; n >= 0; n--) {
		size_t slower = n > 0 ? tile / axes[n].count : 0;
		box->start[n] = (tile - slower * axes[n].count) * axes[n].tile;
		tile = slower;
	}
}

// Sets the box's sizes to those of one tile.
GOPOOL_INLINE void gopool_measure(struct gopool_box *box, const struct gopool_axis *axes, struct gopool_shape shape) {
	GOPOOL_UNROLLED for (int n = 0; n < shape.rank; n++) {
		bool is_tiled = n >= shape.rank - shape.tiled_axes;
		box->size[n] = is_tiled ? gopool_min(axes[n].tile, axes[n].range - box->start[n]) : 1;
	}
}

// Widens the box along the last axis to cover no more than `most` tiles, and returns how many it covers. If
// the last two axes are tiled and the last has only one tile, it widens the other, as the C library does.
GOPOOL_INLINE size_t gopool_widen(struct gopool_box *box, const struct gopool_axis *axes, struct gopool_shape shape, size_t most) {
	int n = shape.rank - 1;
	if (shape.tiled_axes == 2 && axes[n].count == 1) {
		n--;
	}
	size_t to_edge = axes[n].count - box->start[n] / axes[n].tile;
	box->size[n] = most < to_edge ? most * axes[n].tile : axes[n].range - box->start[n];
	return gopool_min(most, to_edge);
}

// Moves the box's start past its end, carrying into earlier axes. The test subtracts, since the sum could overflow.
GOPOOL_INLINE void gopool_step(struct gopool_box *box, const struct gopool_axis *axes, int rank) {
	GOPOOL_UNROLLED for (int n = rank - 1; n >= 0; n--) {
		if (n == 0 || axes[n].range - box->start[n] > box->size[n]) {
			box->start[n] += box->size[n];
			return;
		}
		box->start[n] = 0;
	}
}

// Claims the block that directly follows the thread's present one. It returns false if there is no such
// block, or if the next claim must be made in Go.
GOPOOL_INLINE bool gopool_claim(struct gopool_claims *claims) {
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
	size_t size = gopool_min(left > 1 ? left / 2 : 1, claims->most);
	if (!__atomic_compare_exchange_n(claims->word, &seen, seen + size, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
		return false;
	}
	claims->end += size;
	return true;
}

// Runs the claimed tiles and any that it can claim after them, until the signal is raised.
GOPOOL_INLINE void gopool_walk(const struct gopool_loop *loop, struct gopool_shape shape, struct gopool_claims *result, size_t thread) {
	struct gopool_claims claims = *result; // a copy can stay in registers across the kernel's calls
	struct gopool_box box;
	gopool_seek(&box, loop->axes, shape.rank, claims.offset + claims.next);
	do {
		gopool_measure(&box, loop->axes, shape);
		claims.next += shape.dynamic ? gopool_widen(&box, loop->axes, shape, claims.end - claims.next) : 1;
		gopool_run_box(loop, shape, &box, thread);
		gopool_step(&box, loop->axes, shape.rank);
	} while (__atomic_load_n(claims.signal, __ATOMIC_RELAXED) == 0 && (claims.next < claims.end || gopool_claim(&claims)));
	*result = claims;
}

static inline _Noreturn void gopool_reject(const struct gopool_loop *loop, const char *argument, int axis, const char *problem) {
	fprintf(stderr, "pthreadpool: %s: %s_%c %s\n", loop->name, argument, 'i' + axis, problem);
	abort();
}

// Checks the loop's arguments, and counts its tiles.
static inline void gopool_count_tiles(struct gopool_loop *loop) {
	loop->tiles = 0;
	for (int n = 0; n < loop->rank; n++) {
		if (loop->axes[n].range == 0) {
			return;
		}
	}
	if (loop->kernel == NULL) {
		fprintf(stderr, "pthreadpool: %s: function is NULL\n", loop->name);
		abort();
	}
	loop->tiles = 1;
	for (int n = 0; n < loop->rank; n++) {
		struct gopool_axis *axis = &loop->axes[n];
		if (axis->tile == 0) {
			gopool_reject(loop, "tile", n, "is 0, but must be at least 1");
		}
		axis->count = axis->tile == 1 ? axis->range : (axis->range - 1) / axis->tile + 1;
		if (__builtin_mul_overflow(loop->tiles, axis->count, &loop->tiles)) {
			gopool_reject(loop, "range", n, "makes the tile count overflow size_t");
		}
	}
}

// Completes a loop that has its name, walk, kernel, argument and flags. The numbers are those that the
// function was given: a range for each axis, and then a tile size for each tiled one.
GOPOOL_INLINE void gopool_describe(struct gopool_loop *loop, struct gopool_shape shape, const size_t *numbers) {
	loop->rank = shape.rank;
	loop->dynamic = shape.dynamic;
	loop->float_mode = gopool_float_mode();
	GOPOOL_UNROLLED for (int n = 0; n < shape.rank; n++) {
		bool is_tiled = n >= shape.rank - shape.tiled_axes;
		loop->axes[n].range = numbers[n];
		loop->axes[n].tile = is_tiled ? numbers[n + shape.tiled_axes] : 1;
	}
	gopool_count_tiles(loop);
}

// Defines shape_<name>, from the fields of a struct gopool_shape, and walk_<name> for that shape.
#define GOPOOL_DEFINE_SHAPE(name, ...) \
	static const struct gopool_shape shape_##name = {__VA_ARGS__}; \
	static void walk_##name(const struct gopool_loop *loop, struct gopool_claims *claims, size_t thread) { \
		gopool_walk(loop, shape_##name, claims, thread); \
	}

// The functions of run.c. Package dropin calls them too, and declares them weak. Otherwise cgo would find
// them missing when it links that package alone.
#ifndef GOPOOL_SHARED
#define GOPOOL_SHARED __attribute__((visibility("hidden")))
#endif

// Reports whether pool is the handle of a Go pool. It never calls Go.
GOPOOL_SHARED bool gopool_is_handle(const void *pool);

// Reports whether this process is the child of a fork. It then has none of the parent's other threads, and
// so can use neither Go nor any pool.
GOPOOL_SHARED bool gopool_in_forked_child(void);

// Runs a loop on its caller.
GOPOOL_SHARED void gopool_run_serially(const struct gopool_loop *loop);

// Runs a loop on a handle. If may_stop is false, every tile runs even after one of the handle's contexts has
// ended.
GOPOOL_SHARED void gopool_run_on_handle(void *handle, const struct gopool_loop *loop, bool may_stop);

// The thread count of a handle's pool, whatever the limit of its view.
GOPOOL_SHARED size_t gopool_full_threads_count(void *handle);

// The first makes a pool as legacy_pthreadpool_create does. The second closes that pool, if it is a handle.
GOPOOL_SHARED void *gopool_create(size_t threads_count);
GOPOOL_SHARED void gopool_destroy_handle(void *handle);

#endif
