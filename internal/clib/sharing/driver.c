//go:build unix

// A driver is a thread that runs one C loop on a pool for each term. The loop has an item for each
// thread. The pool's threads call Go from theirs, while the driver sleeps in its own. The driver
// never calls Go, and so needs none of Go's processors.
#include "../../cpu/floatmode.h"
#include "_cgo_export.h"
#include "sharing.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// A C thread needs a record in the Go runtime, which it gets at its first call. It polls until one
// has been made, and thousands of polling threads would starve the work that they wait for. So in a
// large pool each thread first makes an empty call, under one of this many locks.
enum { ENTRY_LOCKS = 16 };

struct gopool_driver {
	struct gopool_driver_config config;
	pthread_t thread;
	uintptr_t running; // the term of the present loop, or else of the last one

	pthread_mutex_t entry_locks[ENTRY_LOCKS];

	pthread_mutex_t mutex; // guards the rest
	pthread_cond_t changed;
	uintptr_t wanted;  // the term that Go asks for, or 0 for none
	bool end_spinning; // Go asks for the pool's threads to be put to sleep
	bool let_others_in, stop;
};

// The kernel of a term's loop. A thread that finishes its item goes on to take the items of others, so
// the driver stays in its own until the term ends. Any items that are left by then do nothing.
static void enter(void *argument, size_t item) {
	struct gopool_driver *driver = argument;
	pthread_mutex_lock(&driver->mutex);
	while (driver->wanted == driver->running && pthread_equal(pthread_self(), driver->thread)) {
		pthread_cond_wait(&driver->changed, &driver->mutex);
	}
	bool term_is_on = driver->wanted == driver->running;
	pthread_mutex_unlock(&driver->mutex);
	if (!term_is_on) {
		return;
	}
	uint32_t own_mode = gopool_set_float_mode(0); // a wrapped pool's threads may have any mode
	if (driver->config.threads > ENTRY_LOCKS) {
		pthread_mutex_lock(&driver->entry_locks[item % ENTRY_LOCKS]);
		gopoolGetRecord();
		pthread_mutex_unlock(&driver->entry_locks[item % ENTRY_LOCKS]);
	}
	gopoolEnter(driver->config.key, driver->running, (uintptr_t)pthread_self());
	gopool_set_float_mode(own_mode);
}

// The driver holds its mutex on entry to this function and the next, and again when they return.
static void run_term(struct gopool_driver *driver) {
	const struct gopool_driver_config *config = &driver->config;
	driver->running = driver->wanted;
	pthread_mutex_unlock(&driver->mutex);
	if (config->library.set_threads_count != NULL) { // C code may have lowered the count
		config->library.set_threads_count(config->pool, config->threads);
	}
	config->library.parallelize_1d(config->pool, enter, driver, config->threads, config->flags);
	pthread_mutex_lock(&driver->mutex);
	if (driver->let_others_in) {
		// The pool's mutex is not fair, so a thread that was waiting for it needs time to wake.
		pthread_mutex_unlock(&driver->mutex);
		usleep(100);
		pthread_mutex_lock(&driver->mutex);
	}
}

static void end_spinning(struct gopool_driver *driver) {
	driver->end_spinning = false;
	pthread_mutex_unlock(&driver->mutex);
	gopool_empty_loop(driver->config.library.parallelize_1d, driver->config.pool, GOPOOL_YIELD_WORKERS);
	pthread_mutex_lock(&driver->mutex);
}

// The driver mostly sleeps, but Go's CPU profile would count every SIGPROF that happened to reach it.
static void block_profiler_signal(void) {
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, SIGPROF);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
}

static void *drive(void *argument) {
	struct gopool_driver *driver = argument;
	block_profiler_signal();
	pthread_mutex_lock(&driver->mutex);
	while (!driver->stop) {
		if (driver->wanted != 0 && driver->wanted != driver->running) {
			run_term(driver);
		} else if (driver->end_spinning) {
			end_spinning(driver);
		} else {
			pthread_cond_wait(&driver->changed, &driver->mutex);
		}
	}
	pthread_mutex_unlock(&driver->mutex);
	return NULL;
}

int gopool_driver_start(struct gopool_driver **started, struct gopool_driver_config config) {
	struct gopool_driver *driver = calloc(1, sizeof *driver);
	if (driver == NULL) {
		return ENOMEM;
	}
	driver->config = config;
	pthread_mutex_init(&driver->mutex, NULL);
	for (int n = 0; n < ENTRY_LOCKS; n++) {
		pthread_mutex_init(&driver->entry_locks[n], NULL);
	}
	pthread_cond_init(&driver->changed, NULL);
	int error = pthread_create(&driver->thread, NULL, drive, driver);
	if (error != 0) {
		free(driver);
		driver = NULL;
	}
	*started = driver;
	return error;
}

static void set_wanted(struct gopool_driver *driver, uintptr_t term, bool let_others_in) {
	pthread_mutex_lock(&driver->mutex);
	driver->wanted = term;
	driver->end_spinning = false;
	if (term == 0) {
		driver->let_others_in = let_others_in;
	}
	pthread_mutex_unlock(&driver->mutex);
	pthread_cond_signal(&driver->changed);
}

void gopool_driver_begin(struct gopool_driver *driver, uintptr_t term) { set_wanted(driver, term, false); }

void gopool_driver_end(struct gopool_driver *driver, bool let_others_in) { set_wanted(driver, 0, let_others_in); }

void gopool_driver_end_spinning(struct gopool_driver *driver, bool wanted) {
	pthread_mutex_lock(&driver->mutex);
	driver->end_spinning = wanted;
	pthread_mutex_unlock(&driver->mutex);
	if (wanted) {
		pthread_cond_signal(&driver->changed);
	}
}

void gopool_driver_stop(struct gopool_driver *driver) {
	pthread_mutex_lock(&driver->mutex);
	driver->stop = true;
	pthread_mutex_unlock(&driver->mutex);
	set_wanted(driver, 0, false);
	pthread_join(driver->thread, NULL);
	for (int n = 0; n < ENTRY_LOCKS; n++) {
		pthread_mutex_destroy(&driver->entry_locks[n]);
	}
	pthread_cond_destroy(&driver->changed);
	pthread_mutex_destroy(&driver->mutex);
	free(driver);
}
