// The functions of pthreadpool.h that are not loops.
#include "_cgo_export.h"
#include "library.h"

#include <dlfcn.h>

// Package loader looks for this, so that it does not take these functions for the library's.
const char gopool_dropin = 0;

// Package loader sets this to a handle from dlopen, once it has chosen a copy of the library.
GOPOOL_SHARED extern void *_Atomic gopool_loaded_library;

static void *file_of(void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fbase : NULL;
}

// Constructors, and the packages that Go initialises first, run before this module's Go code is ready.
static _Atomic bool go_is_ready;

void dropin_allow_go(void) { go_is_ready = true; }

// Returns the real library, for dlsym. A copy that the program is linked with is the one that package loader
// would choose, so that needs no call of Go. Only the loader finds a copy that dlopen has opened.
static void *real_library(void) {
	bool is_linked = dlsym(RTLD_NEXT, "pthreadpool_create") != NULL;
	if (gopool_loaded_library == NULL && !is_linked && go_is_ready && !gopool_in_forked_child()) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(dropinLoad());
	}
	return gopool_loaded_library != NULL ? gopool_loaded_library : RTLD_NEXT;
}

// The function must be in the same file as pthreadpool_create. That of another copy would corrupt the pool.
void *dropin_find_real(const char *name, void *_Atomic *cache) {
	static char missing;
	if (*cache == NULL) {
		void *library = real_library();
		void *create = dlsym(library, "pthreadpool_create");
		if (create == NULL) {
			return NULL;
		}
		void *function = dlsym(library, name);
		*cache = function != NULL && file_of(function) == file_of(create) ? function : &missing;
	}
	return *cache != &missing ? *cache : NULL;
}

void *pthreadpool_create(size_t threads_count) {
	__auto_type real = REAL(pthreadpool_create);
	if (real != NULL) {
		return real(threads_count);
	}
	return go_is_ready ? gopool_create(threads_count) : NULL;
}

// The fork's own pthreadpool_create calls this one too. If the real library lacks it, the executor is ignored.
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
