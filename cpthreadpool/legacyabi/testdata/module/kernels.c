// Each loop adds the number of its items to a sum. As in NNPACK and QNNPACK, the kernels take
// a typed context, and are cast to the loop's function type.
#include <pthreadpool.h>

struct context {
	_Atomic long sum;
};

static void add_item(struct context *context, size_t i) { (void)i, context->sum++; }
static void add_cell(struct context *context, size_t i, size_t j) { (void)i, add_item(context, j); }
static void add_1d(struct context *context, size_t i, size_t a) { (void)i, context->sum += a; }
static void add_2d(struct context *context, size_t i, size_t j, size_t a, size_t b) { add_1d(context, i + j, a * b); }
static void add_3d(struct context *context, size_t i, size_t j, size_t k, size_t a, size_t b, size_t c) {
	add_1d(context, i + j + k, a * b * c);
}
static void add_4d(struct context *context, size_t i, size_t j, size_t k, size_t l, size_t a, size_t b, size_t c, size_t d) {
	add_1d(context, i + j + k + l, a * b * c * d);
}

long sum_as_nnpack(pthreadpool_t pool) {
	struct context context = {0};
	const uint32_t flags = PTHREADPOOL_FLAG_DISABLE_DENORMALS;
	pthreadpool_parallelize_1d(pool, (pthreadpool_task_1d_t)add_item, &context, 4, flags);
	pthreadpool_parallelize_1d_tile_1d(pool, (pthreadpool_task_1d_tile_1d_t)add_1d, &context, 30, 7, flags);
	pthreadpool_parallelize_2d(pool, (pthreadpool_task_2d_t)add_cell, &context, 10, 20, flags);
	pthreadpool_parallelize_2d_tile_2d(pool, (pthreadpool_task_2d_tile_2d_t)add_2d, &context, 20, 50, 3, 8,
	                                   flags | PTHREADPOOL_FLAG_YIELD_WORKERS);
	return context.sum;
}

long sum_as_qnnpack(pthreadpool_t pool) {
	struct context context = {0};
	pthreadpool_compute_1d(pool, (pthreadpool_function_1d_t)add_item, &context, 5);
	pthreadpool_compute_1d_tiled(pool, (pthreadpool_function_1d_tiled_t)add_1d, &context, 40, 7);
	pthreadpool_compute_2d(pool, (pthreadpool_function_2d_t)add_cell, &context, 10, 30);
	pthreadpool_compute_3d_tiled(pool, (pthreadpool_function_3d_tiled_t)add_3d, &context, 2, 10, 100, 1, 1, 8);
	pthreadpool_compute_4d_tiled(pool, (pthreadpool_function_4d_tiled_t)add_4d, &context, 2, 50, 10, 10, 1, 10, 4, 4);
	return context.sum;
}
