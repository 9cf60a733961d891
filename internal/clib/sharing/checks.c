//go:build unix

// Runs small pools, to find differences between builds of the library that no symbol shows.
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

// The state of gopool_check_executor. It is static, since the thread of a check that fails never ends.
static struct {
	struct gopool_library library;
	void (*task)(void *);
	void *context;
	pthread_t thread;
	bool has_thread;
	atomic_bool ended, passed;
} executor;

static void *run_task(void *unused) {
	executor.task(executor.context);
	return unused;
}

static void finish_task(void) {
	if (executor.has_thread) {
		pthread_join(executor.thread, NULL);
	} else if (executor.task != NULL) { // the system refused a thread
		run_task(NULL);
	}
	executor.task = NULL, executor.has_thread = false;
}

static void schedule(void *unused, void *context, void (*task)(void *)) {
	(void)unused;
	executor.task = task, executor.context = context;
	executor.has_thread = pthread_create(&executor.thread, NULL, run_task, NULL) == 0;
}

static int one_thread(void *unused) {
	(void)unused;
	return 1;
}

// Runs two loops on an executor. In a build of the fork on condition variables, a task that has run out
// of work returns with a mutex still locked, and the second loop waits for that mutex for ever.
static void *run_two_loops(void *unused) {
	static struct gopool_executor methods = {one_thread, schedule};
	void *pool = executor.library.create_v2(&methods, NULL, 2);
	if (pool != NULL) {
		for (int loop = 0; loop < 2; loop++) {
			gopool_empty_loop(executor.library.parallelize_1d, pool, GOPOOL_DONT_SPIN_WORKERS);
			finish_task();
		}
		executor.library.destroy(pool);
		set(&executor.passed);
	}
	set(&executor.ended);
	return unused;
}

int gopool_check_executor(struct gopool_library library) {
	executor.library = library;
	pthread_t thread;
	int error = pthread_create(&thread, NULL, run_two_loops, NULL);
	if (error != 0) {
		return error;
	}
	return await(&executor.ended) ? pthread_join(thread, NULL) : pthread_detach(thread);
}

bool gopool_executor_passed(void) { return atomic_load(&executor.passed); }
