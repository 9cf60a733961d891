//go:build unix

// Keeps CPU profiles right. profiler.go has the reason.
#include "_cgo_export.h"
#include "binding.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_PLACEHOLDERS = 1024, POLL_MICROSECONDS = 50000 };

static bool profile_is_on(void) {
	struct itimerval timer;
	return getitimer(ITIMER_PROF, &timer) == 0 && (timer.it_interval.tv_sec != 0 || timer.it_interval.tv_usec != 0);
}

// The process's timer may signal any thread, and Go counts each signal that a thread outside Go
// gets. So a thread that only sleeps would add time that was never used.
void gopool_ignore_profiler(void) {
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, SIGPROF);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
}

void gopool_outlast_profile(void) {
	while (profile_is_on()) {
		gopool_ignore_profiler();
		while (profile_is_on()) {
			usleep(POLL_MICROSECONDS);
		}
		gopoolProbe(); // on which Go deletes the thread's timer
	}
}

static atomic_int placeholders;

static void *hold_place(void *entered) {
	gopoolProbe();
	atomic_store((atomic_bool *)entered, true);
	gopool_outlast_profile();
	atomic_fetch_sub(&placeholders, 1);
	return NULL;
}

void gopool_start_placeholders(size_t count) {
	for (; count > 0 && profile_is_on() && atomic_load(&placeholders) < MAX_PLACEHOLDERS; count--) {
		atomic_bool entered = false;
		pthread_t thread;
		if (pthread_create(&thread, NULL, hold_place, &entered) != 0) {
			return;
		}
		atomic_fetch_add(&placeholders, 1);
		pthread_detach(thread);
		while (!atomic_load(&entered)) {
			usleep(20);
		}
	}
}
