//go:build linux && cgo

#define _GNU_SOURCE
#include "_cgo_export.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void testc_mask_sigurg(int how) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGURG);
	pthread_sigmask(how, &set, NULL);
}

int testc_sigurg_pending(void) {
	sigset_t set;
	sigpending(&set);
	return sigismember(&set, SIGURG);
}

// A kernel that records its thread's id, and then waits until the expected number of threads have
// done so.
void testc_meet(void *argument, size_t item) {
	testc_mask_sigurg(SIG_UNBLOCK);
	struct testc_meeting *meeting = argument;
	meeting->ids[item] = (int)syscall(SYS_gettid);
	__atomic_add_fetch(&meeting->arrived, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&meeting->arrived, __ATOMIC_SEQ_CST) < meeting->expected) {
		usleep(50);
	}
}

static void record8(struct testc_log *log, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h) {
	size_t call[8] = {a, b, c, d, e, f, g, h};
	memcpy(log->calls[__atomic_fetch_add(&log->count, 1, __ATOMIC_SEQ_CST)], call, sizeof call);
}
static void record6(void *log, size_t a, size_t b, size_t c, size_t d, size_t e, size_t f) { record8(log, a, b, c, d, e, f, 0, 0); }
static void record4(void *log, size_t a, size_t b, size_t c, size_t d) { record6(log, a, b, c, d, 0, 0); }
static void record2(void *log, size_t a, size_t b) { record4(log, a, b, 0, 0); }
static void record1(void *log, size_t a) { record2(log, a, 0); }

void *testc_recorder(int parameters) {
	void *recorders[] = {[1] = record1, [2] = record2, [4] = record4, [6] = record6, [8] = record8};
	return recorders[parameters];
}

void testc_call_back(uintptr_t key) { testcRun(key); }

static void *run(void *key) {
	testcRun((uintptr_t)key);
	return NULL;
}

int testc_start(pthread_t *thread, size_t stack_size, uintptr_t key) {
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack_size);
	int error = pthread_create(thread, &attributes, run, (void *)key);
	pthread_attr_destroy(&attributes);
	return error;
}

size_t testc_stack_size(void) {
	pthread_attr_t attributes;
	size_t size = 0;
	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstacksize(&attributes, &size);
	pthread_attr_destroy(&attributes);
	return size;
}

void testc_set_threads_count(void *function, void *pool, size_t threads) {
	((size_t(*)(void *, size_t))function)(pool, threads);
}

void testc_release_executor_threads(const char *library, void *pool) {
	((void (*)(void *))dlsym(dlopen(library, RTLD_NOW), "pthreadpool_release_executor_threads"))(pool);
}

static void count_item(void *count, size_t item) {
	(void)item;
	__atomic_add_fetch((size_t *)count, 1, __ATOMIC_SEQ_CST);
}

static void *count_items(void *argument) {
	struct testc_count *loop = argument;
	((void (*)(void *, void *, void *, size_t))loop->compute_1d)(loop->pool, count_item, &loop->count, loop->items);
	return NULL;
}

size_t testc_count(struct testc_count loop) {
	count_items(&loop);
	return loop.count;
}

size_t testc_count_on_new_thread(struct testc_count loop) {
	pthread_t thread;
	if (pthread_create(&thread, NULL, count_items, &loop) == 0) {
		pthread_join(thread, NULL);
	}
	return loop.count;
}

// These two are for runtime.SetCgoTraceback. They give every call from C two frames of C.
void testc_context(void *argument) { *(uintptr_t *)argument = 1; }

void testc_traceback(void *argument) {
	struct {
		uintptr_t context, signal_context, *frames, most;
	} *traceback = argument;
	uintptr_t frames[] = {(uintptr_t)testc_call_back, (uintptr_t)run, 0};
	memcpy(traceback->frames, frames, (traceback->most < 3 ? traceback->most : 3) * sizeof *frames);
}
