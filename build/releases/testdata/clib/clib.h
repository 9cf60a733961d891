#include <stddef.h>
#include <stdint.h>

/* Calls pthreadpool_parallelize_1d, given its address, with the Go kernel that key stands for. */
void release_run_go_loop(void *parallelize_1d, void *pool, uintptr_t key, size_t length, uint32_t flags);
