// The loops of pthreadpool.h. The macros write out each function's parameters, which the table at the
// end of the file describes.
#include "library.h"

enum { DONT_SPIN_WORKERS = 4 }; // the fork's flag for what older libraries call yielding

static void run(void *pool, struct gopool_loop *loop) {
	if (loop->flags & DONT_SPIN_WORKERS) {
		loop->flags |= GOPOOL_YIELD_WORKERS;
	}
	if (gopool_is_handle(pool)) {
		gopool_run_on_handle(pool, loop, false);
	} else {
		gopool_run_serially(loop);
	}
}

// A loop's ranges and tile sizes are the parameters number0, number1 and so on.
#define PARAMETER(n) , size_t number##n
#define ARGUMENT(n) , number##n
#define ELEMENT(n) number##n,

// The body of a loop's function. The last arguments are those that it passes on to the real library.
#define BODY(function, count, loop_flags, loop_uarch, ...) \
	__auto_type real = is_real(pool) ? REAL(function) : NULL; \
	if (real != NULL) { \
		real(__VA_ARGS__); \
		return; \
	} \
	struct gopool_loop loop = { \
		.name = __func__, .walk = walk_##function, .kernel = kernel, .argument = argument, .flags = loop_flags, .uarch = loop_uarch}; \
	gopool_describe(&loop, shape_##function, (const size_t[]){GOPOOL_NUMBERS_##count(ELEMENT)}); \
	run(pool, &loop);

// There are three kinds of prototype. Count is the number of ranges and tile sizes, of which rank are ranges.
#define COMPUTE(suffix, count, rank) \
	GOPOOL_DEFINE_SHAPE(pthreadpool_compute_##suffix, rank, count - rank, FIXED, GOPOOL_NOTHING) \
	void pthreadpool_compute_##suffix(void *pool, void (*kernel)(void), void *argument GOPOOL_NUMBERS_##count(PARAMETER)) { \
		BODY(pthreadpool_compute_##suffix, count, 0, 0, pool, kernel, argument GOPOOL_NUMBERS_##count(ARGUMENT)) \
	}

#define PARALLELIZE(suffix, count, rank, dynamic, extras) \
	GOPOOL_DEFINE_SHAPE(pthreadpool_parallelize_##suffix, rank, count - rank, dynamic, extras) \
	void pthreadpool_parallelize_##suffix(void *pool, void (*kernel)(void), void *argument GOPOOL_NUMBERS_##count(PARAMETER), \
	                                      uint32_t flags) { \
		BODY(pthreadpool_parallelize_##suffix, count, flags, 0, pool, kernel, argument GOPOOL_NUMBERS_##count(ARGUMENT), flags) \
	}

#define WITH_UARCH(suffix, count, rank, dynamic, extras) \
	GOPOOL_DEFINE_SHAPE(pthreadpool_parallelize_##suffix, rank, count - rank, dynamic, extras) \
	void pthreadpool_parallelize_##suffix(void *pool, void (*kernel)(void), void *argument, uint32_t default_uarch, \
	                                      uint32_t max_uarch GOPOOL_NUMBERS_##count(PARAMETER), uint32_t flags) { \
		BODY(pthreadpool_parallelize_##suffix, count, flags, default_uarch, \
		     pool, kernel, argument, default_uarch, max_uarch GOPOOL_NUMBERS_##count(ARGUMENT), flags) \
	}

enum { FIXED = false, DYNAMIC = true };

COMPUTE(1d, 1, 1)
COMPUTE(1d_tiled, 2, 1)
COMPUTE(2d, 2, 2)
COMPUTE(2d_tiled, 4, 2)
COMPUTE(3d_tiled, 6, 3)
COMPUTE(4d_tiled, 8, 4)

PARALLELIZE(1d, 1, 1, FIXED, GOPOOL_NOTHING)
PARALLELIZE(1d_with_thread, 1, 1, FIXED, GOPOOL_THREAD)
WITH_UARCH(1d_with_uarch, 1, 1, FIXED, GOPOOL_UARCH)
PARALLELIZE(1d_tile_1d, 2, 1, FIXED, GOPOOL_NOTHING)
PARALLELIZE(1d_tile_1d_dynamic, 2, 1, DYNAMIC, GOPOOL_NOTHING)
PARALLELIZE(1d_tile_1d_dynamic_with_thread, 2, 1, DYNAMIC, GOPOOL_THREAD_AS_ID)
WITH_UARCH(1d_tile_1d_dynamic_with_uarch_with_thread, 2, 1, DYNAMIC, GOPOOL_UARCH_AND_THREAD)
PARALLELIZE(2d, 2, 2, FIXED, GOPOOL_NOTHING)
PARALLELIZE(2d_with_thread, 2, 2, FIXED, GOPOOL_THREAD)
PARALLELIZE(2d_tile_1d, 3, 2, FIXED, GOPOOL_NOTHING)
WITH_UARCH(2d_tile_1d_with_uarch, 3, 2, FIXED, GOPOOL_UARCH)
WITH_UARCH(2d_tile_1d_with_uarch_with_thread, 3, 2, FIXED, GOPOOL_UARCH_AND_THREAD)
PARALLELIZE(2d_tile_1d_dynamic, 3, 2, DYNAMIC, GOPOOL_NOTHING)
PARALLELIZE(2d_tile_1d_dynamic_with_thread, 3, 2, DYNAMIC, GOPOOL_THREAD_AS_ID)
WITH_UARCH(2d_tile_1d_dynamic_with_uarch_with_thread, 3, 2, DYNAMIC, GOPOOL_UARCH_AND_THREAD)
PARALLELIZE(2d_tile_2d, 4, 2, FIXED, GOPOOL_NOTHING)
WITH_UARCH(2d_tile_2d_with_uarch, 4, 2, FIXED, GOPOOL_UARCH)
PARALLELIZE(2d_tile_2d_dynamic, 4, 2, DYNAMIC, GOPOOL_NOTHING)
PARALLELIZE(2d_tile_2d_dynamic_with_thread, 4, 2, DYNAMIC, GOPOOL_THREAD_AS_ID)
WITH_UARCH(2d_tile_2d_dynamic_with_uarch, 4, 2, DYNAMIC, GOPOOL_UARCH)
PARALLELIZE(3d, 3, 3, FIXED, GOPOOL_NOTHING)
PARALLELIZE(3d_tile_1d, 4, 3, FIXED, GOPOOL_NOTHING)
PARALLELIZE(3d_tile_1d_with_thread, 4, 3, FIXED, GOPOOL_THREAD)
WITH_UARCH(3d_tile_1d_with_uarch, 4, 3, FIXED, GOPOOL_UARCH)
WITH_UARCH(3d_tile_1d_with_uarch_with_thread, 4, 3, FIXED, GOPOOL_UARCH_AND_THREAD)
PARALLELIZE(3d_tile_1d_dynamic, 4, 3, DYNAMIC, GOPOOL_NOTHING)
PARALLELIZE(3d_tile_1d_dynamic_with_thread, 4, 3, DYNAMIC, GOPOOL_THREAD_AS_ID)
WITH_UARCH(3d_tile_1d_dynamic_with_uarch_with_thread, 4, 3, DYNAMIC, GOPOOL_UARCH_AND_THREAD)
PARALLELIZE(3d_tile_2d, 5, 3, FIXED, GOPOOL_NOTHING)
WITH_UARCH(3d_tile_2d_with_uarch, 5, 3, FIXED, GOPOOL_UARCH)
PARALLELIZE(3d_tile_2d_dynamic, 5, 3, DYNAMIC, GOPOOL_NOTHING)
PARALLELIZE(3d_tile_2d_dynamic_with_thread, 5, 3, DYNAMIC, GOPOOL_THREAD_AS_ID)
WITH_UARCH(3d_tile_2d_dynamic_with_uarch, 5, 3, DYNAMIC, GOPOOL_UARCH)
PARALLELIZE(4d, 4, 4, FIXED, GOPOOL_NOTHING)
PARALLELIZE(4d_tile_1d, 5, 4, FIXED, GOPOOL_NOTHING)
PARALLELIZE(4d_tile_2d, 6, 4, FIXED, GOPOOL_NOTHING)
WITH_UARCH(4d_tile_2d_with_uarch, 6, 4, FIXED, GOPOOL_UARCH)
PARALLELIZE(4d_tile_2d_dynamic, 6, 4, DYNAMIC, GOPOOL_NOTHING)
WITH_UARCH(4d_tile_2d_dynamic_with_uarch, 6, 4, DYNAMIC, GOPOOL_UARCH)
PARALLELIZE(5d, 5, 5, FIXED, GOPOOL_NOTHING)
PARALLELIZE(5d_tile_1d, 6, 5, FIXED, GOPOOL_NOTHING)
PARALLELIZE(5d_tile_2d, 7, 5, FIXED, GOPOOL_NOTHING)
PARALLELIZE(6d, 6, 6, FIXED, GOPOOL_NOTHING)
PARALLELIZE(6d_tile_1d, 7, 6, FIXED, GOPOOL_NOTHING)
PARALLELIZE(6d_tile_2d, 8, 6, FIXED, GOPOOL_NOTHING)
