//go:build unix

// A driver is a thread that runs one C loop after another on a pool, on Go's behalf.
// In a term's loop each of the pool's threads calls Go, while the driver sleeps in
// its own item. It never calls Go itself, so it needs none of Go's processors.
#define _GNU_SOURCE
#include "_cgo_export.h"
#include "binding.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Go makes a record for each thread at its first call, while the threads that lack one poll.
// Thousands of those would starve the work that they wait for, so they pass through gates.
enum { GATES = 16 };

enum { MAX_YIELDS = 20, MAX_HAND_OVER_NANOSECONDS = 50000 };

struct gopool_driver {
	struct gopool_drive drive;
	pthread_t thread;
	uintptr_t running; // the term of the present or last loop
	_Atomic uintptr_t started; // the latest term whose loop the pool's threads can see
	int cpu; // that the driver is pinned to, or -1
#ifdef __linux__
	cpu_set_t all_cpus; // that it had before
#endif

	pthread_mutex_t gates[GATES];

	pthread_mutex_t mutex;
	pthread_cond_t changed;
	uintptr_t wanted;  // a term, or 0
	int64_t quiet_at;  // in nanoseconds, or 0
	int64_t wakes_at;  // when the driver looks at quiet_at unasked, or 0
	bool let_others_in, stop;
};

static int64_t now(void) {
	struct timespec time;
	clock_gettime(CLOCK_REALTIME, &time); // the one clock that every system's condition variables take
	return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

// A thread that finishes its item takes others', so the driver must stay in its own
// for the whole term. The items that are left over after that do nothing.
static void enter(void *argument, size_t item) {
	struct gopool_driver *driver = argument;
	pthread_mutex_lock(&driver->mutex);
	atomic_store(&driver->started, driver->running);
	while (driver->wanted == driver->running && pthread_equal(pthread_self(), driver->thread)) {
		pthread_cond_wait(&driver->changed, &driver->mutex);
	}
	bool on = driver->wanted == driver->running;
	pthread_mutex_unlock(&driver->mutex);
	if (on && driver->drive.threads > GATES) {
		pthread_mutex_lock(&driver->gates[item % GATES]);
		gopoolDoNothing();
		pthread_mutex_unlock(&driver->gates[item % GATES]);
	}
	if (on) {
		gopoolEnter(driver->drive.entry, driver->running, (uintptr_t)pthread_self());
	}
}

static void run_term(struct gopool_driver *driver) {
	const struct gopool_drive *drive = &driver->drive;
	driver->running = driver->wanted;
	pthread_mutex_unlock(&driver->mutex);
	if (drive->set_threads_count != NULL) { // C code may have lowered it
		gopool_set_threads_count(drive->set_threads_count, drive->pool, drive->threads);
	}
	gopool_loop(drive->parallelize_1d, GOPOOL_PARALLELIZE_1D, drive->pool, enter, driver,
	            (struct gopool_numbers){{drive->threads}}, drive->flags);
	pthread_mutex_lock(&driver->mutex);
	if (driver->let_others_in) {
		// The pool's mutex is not fair, so a thread that waited for it gets time to wake.
		pthread_mutex_unlock(&driver->mutex);
		usleep(100);
		pthread_mutex_lock(&driver->mutex);
	}
}

static void sleep_until(struct gopool_driver *driver, int64_t nanoseconds) {
	struct timespec time = {nanoseconds / 1000000000, nanoseconds % 1000000000};
	driver->wakes_at = nanoseconds;
	pthread_cond_timedwait(&driver->changed, &driver->mutex, &time);
}

static void *drive(void *argument) {
	struct gopool_driver *driver = argument;
	gopool_ignore_profiler();
	pthread_mutex_lock(&driver->mutex);
	while (!driver->stop) {
		driver->wakes_at = 0;
		if (driver->wanted != 0 && driver->wanted != driver->running) {
			run_term(driver);
		} else if (driver->quiet_at == 0) {
			pthread_cond_wait(&driver->changed, &driver->mutex);
		} else if (driver->quiet_at > now()) {
			sleep_until(driver, driver->quiet_at);
		} else {
			driver->quiet_at = 0;
			pthread_mutex_unlock(&driver->mutex);
			gopool_empty_loop(driver->drive.parallelize_1d, driver->drive.pool, GOPOOL_YIELD_WORKERS);
			pthread_mutex_lock(&driver->mutex);
		}
	}
	pthread_mutex_unlock(&driver->mutex);
	return NULL;
}

int gopool_driver_start(struct gopool_driver **started, struct gopool_drive what) {
	struct gopool_driver *driver = calloc(1, sizeof *driver);
	if (driver == NULL) {
		return ENOMEM;
	}
	driver->drive = what;
	driver->cpu = -1;
	pthread_mutex_init(&driver->mutex, NULL);
	for (int n = 0; n < GATES; n++) {
		pthread_mutex_init(&driver->gates[n], NULL);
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

// Moves the driver to the calling thread's CPU, or lets it have all its CPUs again. A failure costs only speed.
static void pin(struct gopool_driver *driver, bool here) {
#ifdef __linux__
	int cpu = here ? sched_getcpu() : -1;
	if (cpu == driver->cpu || cpu >= CPU_SETSIZE) {
		return;
	}
	if (driver->cpu < 0) {
		pthread_getaffinity_np(driver->thread, sizeof driver->all_cpus, &driver->all_cpus);
	}
	cpu_set_t cpus = driver->all_cpus;
	if (cpu >= 0) {
		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
	}
	pthread_setaffinity_np(driver->thread, sizeof cpus, &cpus);
	driver->cpu = cpu;
#else
	(void)driver, (void)here;
#endif
}

static void want(struct gopool_driver *driver, uintptr_t term, bool let_others_in) {
	pthread_mutex_lock(&driver->mutex);
	driver->wanted = term;
	driver->quiet_at = 0;
	if (term == 0) {
		driver->let_others_in = let_others_in;
	}
	pthread_mutex_unlock(&driver->mutex);
	pthread_cond_signal(&driver->changed);
}

void gopool_driver_want(struct gopool_driver *driver, uintptr_t term, bool let_others_in) {
	if (term != 0 || let_others_in) { // no loan is waiting, so the pool is not going back and forth
		pin(driver, false);
	}
	want(driver, term, let_others_in);
}

// While the pool has every CPU, a driver that is woken may wait a whole loop for one. It may also
// take the CPU of a thread that it then waits for. So the caller gives it its own for a moment.
void gopool_driver_hand_over(struct gopool_driver *driver, uintptr_t term) {
	pin(driver, true);
	want(driver, term, false);
	int64_t start = now();
	for (int yields = 0; yields < MAX_YIELDS && atomic_load(&driver->started) != term; yields++) {
		sched_yield();
		if (now() - start > MAX_HAND_OVER_NANOSECONDS) { // another program took the CPU
			break;
		}
	}
}

void gopool_driver_quiet_after(struct gopool_driver *driver, int64_t nanoseconds) {
	pthread_mutex_lock(&driver->mutex);
	driver->quiet_at = nanoseconds < 0 ? 0 : now() + nanoseconds;
	bool sooner = driver->quiet_at != 0 && (driver->wakes_at == 0 || driver->quiet_at < driver->wakes_at);
	pthread_mutex_unlock(&driver->mutex);
	if (sooner) {
		pthread_cond_signal(&driver->changed);
	}
}

void gopool_driver_stop(struct gopool_driver *driver) {
	pthread_mutex_lock(&driver->mutex);
	driver->stop = true;
	pthread_mutex_unlock(&driver->mutex);
	gopool_driver_want(driver, 0, false);
	pthread_join(driver->thread, NULL);
	for (int n = 0; n < GATES; n++) {
		pthread_mutex_destroy(&driver->gates[n]);
	}
	pthread_cond_destroy(&driver->changed);
	pthread_mutex_destroy(&driver->mutex);
	free(driver);
}
