//go:build unix

// What the binding needs from the system's threads.
#include "binding.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static void *pass_gate(void *gate) {
	pthread_mutex_lock(gate);
	pthread_mutex_unlock(gate);
	return NULL;
}

// Returns 0 if count more threads can exist at once, and otherwise the errno.
int gopool_try_threads(size_t count) {
	pthread_t *threads = calloc(count + 1, sizeof *threads);
	if (threads == NULL) {
		return ENOMEM;
	}
	pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&gate);
	int error = 0;
	size_t made = 0;
	while (made < count && (error = pthread_create(&threads[made], NULL, pass_gate, &gate)) == 0) {
		made++;
	}
	pthread_mutex_unlock(&gate);
	while (made > 0) {
		pthread_join(threads[--made], NULL);
	}
	pthread_mutex_destroy(&gate);
	free(threads);
	return error;
}

int gopool_start_thread(uintptr_t *started, uintptr_t entry) {
	pthread_t thread;
	int error = pthread_create(&thread, NULL, gopool_thread_trampoline, (void *)entry);
	*started = error == 0 ? (uintptr_t)thread : 0;
	return error;
}

void gopool_join_thread(uintptr_t thread) { pthread_join((pthread_t)thread, NULL); }

int gopool_start_probe(void) {
	pthread_t probe;
	int error = pthread_create(&probe, NULL, gopool_probe_trampoline, NULL);
	return error != 0 ? error : pthread_detach(probe);
}

void gopool_raise_preemption_signal(void) { pthread_kill(pthread_self(), SIGURG); }
