//go:build unix

// Tries out the library, whose builds differ in ways that no symbol shows.
#include "binding.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

// Only a build that fails a trial takes this long. Steps are counted, not time, so
// that a process that was stopped meanwhile does not misjudge a good one.
enum { STEP_MICROSECONDS = 200, STEPS = 10000 };

static bool await(atomic_bool *flag) {
	for (int step = 0; step < STEPS && !atomic_load(flag); step++) {
		usleep(STEP_MICROSECONDS);
	}
	return atomic_load(flag);
}

// A thread that is not the pool's may end long after the trial, so this is static.
static struct {
	pthread_t caller;
	pthread_key_t key;
	atomic_bool came, ended;
} worker;

static void set(void *flag) { atomic_store((atomic_bool *)flag, true); }

static void meet(void *unused, size_t item) {
	(void)unused;
	if (!pthread_equal(pthread_self(), worker.caller)) {
		pthread_setspecific(worker.key, &worker.ended);
		set(&worker.came);
	} else if (item == 0) {
		await(&worker.came);
	}
}

// A pool's own thread has ended once the pool is destroyed.
bool gopool_owns_threads(struct gopool_trial library, void *pool_of_two) {
	worker.caller = pthread_self();
	if (pthread_key_create(&worker.key, set) == 0) {
		gopool_loop(library.parallelize_1d, GOPOOL_PARALLELIZE_1D, pool_of_two, meet, NULL, (struct gopool_numbers){{2}},
		            GOPOOL_YIELD_WORKERS);
	}
	gopool_destroy(library.destroy, pool_of_two);
	return atomic_load(&worker.ended);
}

// The thread of a failed trial never ends, so this is static too.
static struct {
	struct gopool_trial library;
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

// Where the fork waits on condition variables, a task that has run out of work returns
// with a mutex locked, and the next loop waits for that for ever.
static void *try_executor(void *unused) {
	static struct gopool_executor methods = {one_thread, schedule};
	void *pool = ((void *(*)(struct gopool_executor *, void *, size_t))executor.library.create_v2)(&methods, NULL, 2);
	if (pool != NULL) {
		for (int loop = 0; loop < 2; loop++) {
			gopool_empty_loop(executor.library.parallelize_1d, pool, GOPOOL_DONT_SPIN_WORKERS);
			finish_task();
		}
		gopool_destroy(executor.library.destroy, pool);
		set(&executor.passed);
	}
	set(&executor.ended);
	return unused;
}

int gopool_try_executor(struct gopool_trial library) {
	executor.library = library;
	pthread_t thread;
	int error = pthread_create(&thread, NULL, try_executor, NULL);
	if (error != 0) {
		return error;
	}
	return await(&executor.ended) ? pthread_join(thread, NULL) : pthread_detach(thread);
}

bool gopool_executor_passed(void) { return atomic_load(&executor.passed); }
