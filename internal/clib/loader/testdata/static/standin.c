// A serial stand-in for a statically linked pthreadpool. Its symbols are hidden,
// so dlsym cannot find them.
#include <stdint.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

int standin_pools;
void *standin_last_pool;

void *pthreadpool_create(size_t threads) {
	(void)threads;
	standin_pools++;
	return standin_last_pool = malloc(1);
}

void pthreadpool_destroy(void *pool) { free(pool); }

size_t pthreadpool_get_threads_count(void *pool) {
	(void)pool;
	return 1;
}

void pthreadpool_parallelize_1d(void *pool, void (*function)(void *, size_t), void *argument, size_t range, uint32_t flags) {
	(void)pool, (void)flags;
	for (size_t i = 0; i < range; i++) {
		function(argument, i);
	}
}
