#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>

struct testc_meeting {
	int expected, arrived;
	int ids[64];
};

struct testc_log {
	size_t count;
	size_t calls[1 << 14][8];
};

struct testc_count {
	void *compute_1d, *pool;
	size_t items, count;
};

void testc_mask_sigurg(int how);
int testc_sigurg_pending(void);
void testc_meet(void *meeting, size_t item);
void *testc_recorder(int parameters);
int testc_start(pthread_t *thread, size_t stack_size, uintptr_t key);
void testc_call_back(uintptr_t key);
size_t testc_stack_size(void);
void testc_set_threads_count(void *function, void *pool, size_t threads);
void testc_release_executor_threads(const char *library, void *pool);
size_t testc_count(struct testc_count loop);
size_t testc_count_on_new_thread(struct testc_count loop);

void testc_context(void *argument);
void testc_traceback(void *argument);
