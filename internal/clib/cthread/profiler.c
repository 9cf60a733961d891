//go:build unix

// Keeps C threads in Go's CPU profiles.
//
// Go keeps a record for each C thread that has called it, and during a profile that record has a
// timer for the thread. When the thread ends, the next C thread to call Go gets the record, with a
// timer that never fires, and so is missing from the profile. To prevent that, a placeholder
// thread takes each such record, and sleeps until the profile is over.
#include "_cgo_export.h"
#include "cthread.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_PLACEHOLDERS = 1024, POLL_MICROSECONDS = 50000 };

static bool profile_is_on(void) {
	struct itimerval timer;
	return getitimer(ITIMER_PROF, &timer) == 0 && (timer.it_interval.tv_sec != 0 || timer.it_interval.tv_usec != 0);
}

// The process's profiling timer may signal any thread, and Go counts each signal that a thread
// outside Go gets. So a thread that only sleeps would add time that it never used.
static void block_profiler_signal(void) {
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, SIGPROF);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
}

// A thread that has called Go calls this before it ends, to keep its record while a profile is on.
void gopool_outlast_profile(void) {
	while (profile_is_on()) {
		block_profiler_signal();
		while (profile_is_on()) {
			usleep(POLL_MICROSECONDS);
		}
		gopoolReachedGo(); // any call makes Go delete the record's timer, now that the profile is over
	}
}

static atomic_int placeholders;

static void *run_placeholder(void *has_record) {
	gopoolReachedGo();
	atomic_store((atomic_bool *)has_record, true);
	gopool_outlast_profile();
	atomic_fetch_sub(&placeholders, 1);
	return NULL;
}

// Returns once each new placeholder has its record, so that no worker can get that first.
void gopool_start_placeholders(size_t count) {
	for (; count > 0 && profile_is_on() && atomic_load(&placeholders) < MAX_PLACEHOLDERS; count--) {
		atomic_bool has_record = false;
		pthread_t thread;
		int error = pthread_create(&thread, NULL, run_placeholder, &has_record);
		if (error != 0) {
			return;
		}
		atomic_fetch_add(&placeholders, 1);
		pthread_detach(thread);
		while (!atomic_load(&has_record)) {
			usleep(20);
		}
	}
}
