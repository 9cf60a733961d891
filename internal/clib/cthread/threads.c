//go:build unix

// Starts the threads of CheckRoom and of ready.go.
#include "_cgo_export.h"
#include "cthread.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void *wait_for_unlock(void *mutex) {
	pthread_mutex_lock(mutex);
	pthread_mutex_unlock(mutex);
	return NULL;
}

// Starts count threads, keeps them alive until the last exists, and joins them.
int gopool_check_room(size_t count) {
	pthread_t *threads = calloc(count + 1, sizeof *threads);
	if (threads == NULL) {
		return ENOMEM;
	}
	pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&starting);
	int error = 0;
	size_t made = 0;
	for (; made < count; made++) {
		error = pthread_create(&threads[made], NULL, wait_for_unlock, &starting);
		if (error != 0) {
			break;
		}
	}
	pthread_mutex_unlock(&starting);
	while (made > 0) {
		pthread_join(threads[--made], NULL);
	}
	pthread_mutex_destroy(&starting);
	free(threads);
	return error;
}

// When a C thread ends, the next C thread to call Go inherits the runtime's state for it. During a CPU profile
// that state includes the old thread's profiling timer, so the new thread is never sampled. This thread
// therefore stays alive for a second, by when the first pool's workers should have entered Go.
static void *report_readiness(void *unused) {
	gopoolReachedGo();
	sleep(1);
	return unused;
}

int gopool_start_readiness_thread(void) {
	pthread_t thread;
	int error = pthread_create(&thread, NULL, report_readiness, NULL);
	return error != 0 ? error : pthread_detach(thread);
}
