//go:build unix

// The functions of legacy_pthreadpool.h.
#include "_cgo_export.h"
#include "legacy_pthreadpool.h"
#include "walker.h"

legacy_pthreadpool_t legacy_pthreadpool_create(size_t threads_count) { return gopool_create(threads_count); }

size_t legacy_pthreadpool_get_threads_count(legacy_pthreadpool_t pool) {
	size_t count = 1;
	if (pool != NULL && !gopool_in_forked_child()) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(count = gopool_is_handle(pool) ? legacyabiHandleThreads(pool) : legacyabiThreadsCount(pool));
	}
	return count;
}

bool legacy_pthreadpool_stopped(legacy_pthreadpool_t pool) {
	bool stopped = false;
	if (gopool_is_handle(pool) && !gopool_in_forked_child()) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(stopped = legacyabiStopped(pool));
	}
	return stopped;
}

void legacy_pthreadpool_destroy(legacy_pthreadpool_t pool) {
	if (gopool_is_handle(pool)) {
		gopool_destroy_handle(pool);
	} else if (pool != NULL && !gopool_in_forked_child()) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(legacyabiDestroy(pool));
	}
}

static void run(legacy_pthreadpool_t pool, const struct gopool_loop *loop) {
	if (gopool_is_handle(pool)) {
		gopool_run_on_handle(pool, loop, true);
	} else if (pool != NULL) {
		legacyabi_run_on_real_pool(pool, loop);
	} else {
		gopool_run_serially(loop);
	}
}

GOPOOL_DEFINE_SHAPE(1d, .rank = 1)
GOPOOL_DEFINE_SHAPE(2d, .rank = 2)
GOPOOL_DEFINE_SHAPE(1d_tiled, .rank = 1, .tiled_axes = 1)
GOPOOL_DEFINE_SHAPE(2d_tiled, .rank = 2, .tiled_axes = 2)
GOPOOL_DEFINE_SHAPE(3d_tiled, .rank = 3, .tiled_axes = 3)
GOPOOL_DEFINE_SHAPE(4d_tiled, .rank = 4, .tiled_axes = 4)

// The body of a function that has the parameters pool, function and argument.
#define RUN(shape, loop_flags, ...) \
	struct gopool_loop loop = { \
		.name = __func__, .walk = walk_##shape, .kernel = (void (*)(void))function, .argument = argument, .flags = loop_flags}; \
	gopool_describe(&loop, shape_##shape, (const size_t[]){__VA_ARGS__}); \
	run(pool, &loop)

void legacy_pthreadpool_parallelize_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                       void *argument, size_t range_i, uint32_t flags) {
	RUN(1d, flags, range_i);
}

void legacy_pthreadpool_parallelize_1d_tile_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                               void *argument, size_t range_i, size_t tile_i, uint32_t flags) {
	RUN(1d_tiled, flags, range_i, tile_i);
}

void legacy_pthreadpool_parallelize_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                       void *argument, size_t range_i, size_t range_j, uint32_t flags) {
	RUN(2d, flags, range_i, range_j);
}

void legacy_pthreadpool_parallelize_2d_tile_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                               void *argument, size_t range_i, size_t range_j, size_t tile_i,
                                               size_t tile_j, uint32_t flags) {
	RUN(2d_tiled, flags, range_i, range_j, tile_i, tile_j);
}

void legacy_pthreadpool_compute_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                   void *argument, size_t range_i) {
	RUN(1d, 0, range_i);
}

void legacy_pthreadpool_compute_1d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                         void *argument, size_t range_i, size_t tile_i) {
	RUN(1d_tiled, 0, range_i, tile_i);
}

void legacy_pthreadpool_compute_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                   void *argument, size_t range_i, size_t range_j) {
	RUN(2d, 0, range_i, range_j);
}

void legacy_pthreadpool_compute_2d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t tile_i, size_t tile_j) {
	RUN(2d_tiled, 0, range_i, range_j, tile_i, tile_j);
}

void legacy_pthreadpool_compute_3d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_3d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k,
                                         size_t tile_i, size_t tile_j, size_t tile_k) {
	RUN(3d_tiled, 0, range_i, range_j, range_k, tile_i, tile_j, tile_k);
}

void legacy_pthreadpool_compute_4d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_4d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k, size_t range_l,
                                         size_t tile_i, size_t tile_j, size_t tile_k, size_t tile_l) {
	RUN(4d_tiled, 0, range_i, range_j, range_k, range_l, tile_i, tile_j, tile_k, tile_l);
}
