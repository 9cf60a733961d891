// The functions of pthreadpool.h that are not loops.
#include "library.h"

#include <dlfcn.h>
#include <signal.h>

// Package loader looks for this, so that it does not take these functions for the library's.
const char gopool_dropin = 0;

// Package loader sets this to a handle from dlopen, once it has chosen a copy of the library.
GOPOOL_SHARED extern void *_Atomic gopool_loaded_library;

static void *file_of(void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fbase : NULL;
}

// Until package loader has chosen, the library is the first copy that this package hides. That is the one
// that it would choose. A function of any other copy would corrupt the pool.
void *dropin_find_real(const char *name, void *_Atomic *cache) {
	static char missing;
	if (*cache == NULL) {
		void *library = gopool_loaded_library;
		library = library != NULL ? library : RTLD_NEXT;
		void *create = dlsym(library, "pthreadpool_create");
		if (create == NULL) {
			return NULL;
		}
		void *function = dlsym(library, name);
		*cache = function != NULL && file_of(function) == file_of(create) ? function : &missing;
	}
	return *cache != &missing ? *cache : NULL;
}

// A call of Go from a constructor of a Go program would wait for ever, since Go starts after those. Go's
// first step is to handle the signal by which it preempts goroutines.
static bool go_has_started(void) {
	struct sigaction action;
	sigaction(SIGURG, NULL, &action);
	return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void *pthreadpool_create(size_t threads_count) {
	__auto_type real = REAL(pthreadpool_create);
	if (real != NULL) {
		return real(threads_count);
	}
	return go_has_started() ? gopool_create(threads_count) : NULL;
}

// The fork's own pthreadpool_create calls this one too. A library that lacks it uses threads of its own.
void *pthreadpool_create_v2(void *executor, void *executor_context, size_t threads_count) {
	__auto_type real = REAL(pthreadpool_create_v2);
	return real != NULL ? real(executor, executor_context, threads_count) : pthreadpool_create(threads_count);
}

void pthreadpool_destroy(void *pool) {
	if (is_real(pool)) {
		__auto_type real = REAL(pthreadpool_destroy);
		if (real != NULL) {
			real(pool);
		}
	} else if (pool != NULL) {
		gopool_destroy_handle(pool);
	}
}

size_t pthreadpool_get_threads_count(void *pool) {
	if (is_real(pool)) {
		__auto_type real = REAL(pthreadpool_get_threads_count);
		return real != NULL ? real(pool) : 1;
	}
	return pool != NULL ? gopool_full_threads_count(pool) : 1;
}

// A handle's count never changes, because XNNPACK sizes its workspaces by it.
size_t pthreadpool_set_threads_count(void *pool, size_t threads_count) {
	__auto_type real = is_real(pool) ? REAL(pthreadpool_set_threads_count) : NULL;
	return real != NULL ? real(pool, threads_count) : pthreadpool_get_threads_count(pool);
}

void pthreadpool_release_executor_threads(void *pool) {
	__auto_type real = is_real(pool) ? REAL(pthreadpool_release_executor_threads) : NULL;
	if (real != NULL) {
		real(pool);
	}
}

bool pthreadpool_update_executor(void *pool, void *executor, void *executor_context) {
	__auto_type real = is_real(pool) ? REAL(pthreadpool_update_executor) : NULL;
	return real != NULL && real(pool, executor, executor_context);
}
