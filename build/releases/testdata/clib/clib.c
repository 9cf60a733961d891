#include "clib.h"

#include "_cgo_export.h"

typedef void (*kernel_t)(void *argument, size_t index);
typedef void (*parallelize_1d_t)(void *pool, kernel_t kernel, void *argument, size_t length, uint32_t flags);

static void run_go_kernel(void *key, size_t index) { releaseRunGoKernel((uintptr_t)key, index); }

void release_run_go_loop(void *parallelize_1d, void *pool, uintptr_t key, size_t length, uint32_t flags) {
	((parallelize_1d_t)parallelize_1d)(pool, run_go_kernel, (void *)key, length, flags);
}
