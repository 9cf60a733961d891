//go:build unix

// Runs a described loop in one of three ways:
//
// - On the handle of a Go pool, Go's side of the package schedules the tiles, and calls
//   legacyabi_run_blocks on each thread.
// - On a real pool, it is one pthreadpool_parallelize_1d over the tiles' numbers. Every version of
//   the C library has that function, and it takes flags.
// - Otherwise it runs on its caller.
#include "_cgo_export.h"
#include "walker.h"

#include <pthread.h>
#include <stdatomic.h>

// Each thread has a set of these bits, which say what kinds of tile it is inside. The set is stored
// under a pthread key, because Go's own linker cannot link a _Thread_local variable.
enum { IN_TILE = 1, IN_TILE_OF_REAL_POOL = 2 };
static pthread_key_t inside_key;

static uintptr_t inside(void) { return (uintptr_t)pthread_getspecific(inside_key); }
static void set_inside(uintptr_t set) { pthread_setspecific(inside_key, (void *)set); }

static bool in_forked_child;

static void note_fork(void) { in_forked_child = true; }

#ifdef __GLIBC__
// In glibc, pthread_atfork is a wrapper in a static library, which Go's own linker does not link.
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library);
#define pthread_atfork(prepare, parent, child) __register_atfork(prepare, parent, child, NULL)
#endif

static void prepare_once(void) {
	if (pthread_key_create(&inside_key, NULL) != 0 || pthread_atfork(NULL, NULL, note_fork) != 0) {
		fputs("pthreadpool: the process has no pthread key or no memory left for C's loops\n", stderr);
		abort();
	}
}

// The entry points of this file also call prepare, since Go's own linker drops constructors.
__attribute__((constructor)) static void prepare(void) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, prepare_once);
}

bool gopool_in_forked_child(void) {
	prepare();
	return in_forked_child;
}

static _Atomic uintptr_t first_handle, handles_size;

void legacyabi_set_handles(void *first, size_t size) {
	prepare();
	first_handle = (uintptr_t)first;
	handles_size = size;
}

bool gopool_is_handle(const void *pool) {
	size_t size = handles_size; // read first, since it is written last
	return (uintptr_t)pool - first_handle < size;
}

static void walk_inside(const struct gopool_loop *loop, struct gopool_claims *claims, size_t thread, uintptr_t kind) {
	uintptr_t before = inside();
	set_inside(before | kind);
	loop->walk(loop, claims, thread);
	set_inside(before);
}

// Runs the tiles from first to end on thread 0, with the given bits added to the floating-point mode.
static void run_block(const struct gopool_loop *loop, size_t first, size_t end, uint32_t mode, uintptr_t kind) {
	static const uint32_t never_raised = 0;
	uint32_t missing = mode != 0 ? mode & ~gopool_float_mode() : 0;
	gopool_change_float_mode(missing);
	walk_inside(loop, &(struct gopool_claims){.next = first, .end = end, .signal = &never_raised}, 0, kind);
	gopool_change_float_mode(missing);
}

void gopool_run_serially(const struct gopool_loop *loop) {
	prepare();
	if (loop->tiles > 0) {
		run_block(loop, 0, loop->tiles, loop->flags & GOPOOL_DISABLE_DENORMALS ? GOPOOL_FLUSH_DENORMALS : 0, IN_TILE);
	}
}

static size_t size_of(const struct gopool_loop *loop) {
	size_t size = 1;
	for (int n = 0; n < loop->rank; n++) {
		size *= loop->axes[n].range;
	}
	return size;
}

void gopool_run_on_handle(void *handle, const struct gopool_loop *loop, bool may_stop) {
	if (in_forked_child || loop->tiles == 0) {
		gopool_run_serially(loop);
		return;
	}
	struct legacyabi_job job = {
		.loop = (uintptr_t)loop, .kernel = (uintptr_t)loop->kernel, .tiles = loop->tiles, .size = size_of(loop),
		.flags = loop->flags, .float_mode = loop->float_mode,
		.dynamic = loop->dynamic, .may_stop = may_stop, .in_real_pool = inside() & IN_TILE_OF_REAL_POOL,
	};
	gopool_change_float_mode(loop->float_mode); // to the default
	legacyabiRun(handle, job);
	gopool_change_float_mode(loop->float_mode);
}

struct legacyabi_progress legacyabi_run_blocks(uintptr_t loop, size_t offset, struct legacyabi_progress progress,
                                               uint32_t *signal, uint64_t *word, size_t most, size_t until, size_t thread) {
	struct gopool_claims claims = {offset, progress.next, progress.end, signal, word, most, until};
	walk_inside((const struct gopool_loop *)loop, &claims, thread, IN_TILE);
	return (struct legacyabi_progress){claims.next, claims.end};
}

struct legacyabi_description legacyabi_describe(uintptr_t address) {
	const struct gopool_loop *loop = (const struct gopool_loop *)address;
	struct legacyabi_description description = {.rank = loop->rank};
	for (int n = 0; n < loop->rank; n++) {
		description.ranges[n] = loop->axes[n].range;
		description.tiles[n] = loop->axes[n].tile;
	}
	return description;
}

// The library sets the mode that the flags ask for, but does not pass on the caller's.
static void run_tile_of_real_pool(void *argument, size_t tile) {
	const struct gopool_loop *loop = argument;
	run_block(loop, tile, tile + 1, loop->float_mode, IN_TILE | IN_TILE_OF_REAL_POOL);
}

typedef void (*parallelize_1d_t)(void *, void (*)(void *, size_t), const void *, size_t, uint32_t);

// Returns the C library's function, or NULL if the library does not load. The address is cached, to
// spare each loop a call of Go.
static parallelize_1d_t parallelize_1d(void) {
	static void *_Atomic known;
	if (known == NULL) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(known = legacyabiParallelize1D());
	}
	return (parallelize_1d_t)known;
}

void legacyabi_run_on_real_pool(void *pool, const struct gopool_loop *loop) {
	// The library deadlocks if its loops nest.
	if (loop->tiles == 0 || gopool_in_forked_child() || inside() || parallelize_1d() == NULL) {
		gopool_run_serially(loop);
	} else {
		parallelize_1d()(pool, run_tile_of_real_pool, loop, loop->tiles, loop->flags);
	}
}

size_t gopool_full_threads_count(void *handle) {
	size_t count = 1;
	if (!in_forked_child) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(count = legacyabiFullThreads(handle));
	}
	return count;
}

void *gopool_create(size_t threads_count) {
	void *pool = NULL;
	if (!gopool_in_forked_child()) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(pool = legacyabiCreate(threads_count));
	}
	return pool;
}

void gopool_destroy_handle(void *handle) {
	if (!in_forked_child) {
		GOPOOL_IN_DEFAULT_FLOAT_MODE(legacyabiDestroyHandle(handle));
	}
}
