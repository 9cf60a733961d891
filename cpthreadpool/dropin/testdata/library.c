// A compiled library that calls pthreadpool, and knows nothing of Go.
#include <stddef.h>
#include <stdint.h>

size_t pthreadpool_get_threads_count(void *pool);
void pthreadpool_parallelize_1d(void *pool, void (*task)(void *, size_t), void *argument, size_t range, uint32_t flags);

static void add(void *sum, size_t i) { __atomic_fetch_add((size_t *)sum, i, __ATOMIC_RELAXED); }

__attribute__((visibility("default"))) size_t library_sum(void *pool) {
	size_t sum = 0;
	if (pthreadpool_get_threads_count(pool) > 0) {
		pthreadpool_parallelize_1d(pool, add, &sum, 100, 0);
	}
	return sum;
}
