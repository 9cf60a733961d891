//go:build unix

// Runs a small pool, to find a difference between builds of the library that no symbol shows.
#include "sharing.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

// Only a build that fails a check waits this long. The wait counts steps instead of reading the
// clock, so that a good build does not fail because the process was stopped meanwhile.
enum { STEP_MICROSECONDS = 200, STEPS = 10000 };

static bool await(atomic_bool *flag) {
	for (int step = 0; step < STEPS && !atomic_load(flag); step++) {
		usleep(STEP_MICROSECONDS);
	}
	return atomic_load(flag);
}

// The state of gopool_owns_threads. It is static, since a thread that the pool does not own
// may end, and set ended, long after the check.
static struct {
	pthread_t caller;
	pthread_key_t key;
	atomic_bool came, ended;
} worker;

static void set(void *flag) { atomic_store((atomic_bool *)flag, true); }

// The caller waits in its item until another thread has run one. That thread arranges to report its own end.
static void meet(void *unused, size_t item) {
	(void)unused;
	if (!pthread_equal(pthread_self(), worker.caller)) {
		pthread_setspecific(worker.key, &worker.ended);
		set(&worker.came);
	} else if (item == 0) {
		await(&worker.came);
	}
}

// A pool owns its thread if destroying the pool ends that thread.
bool gopool_owns_threads(struct gopool_library library, void *pool_of_two) {
	worker.caller = pthread_self();
	int error = pthread_key_create(&worker.key, set);
	if (error == 0) {
		library.parallelize_1d(pool_of_two, meet, NULL, 2, GOPOOL_YIELD_WORKERS);
	}
	library.destroy(pool_of_two);
	return atomic_load(&worker.ended);
}
