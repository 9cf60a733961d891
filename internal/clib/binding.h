// What the Go side of this package calls, and what its C files share.
#ifndef GO_PTHREADPOOL_BINDING_H
#define GO_PTHREADPOOL_BINDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The library's functions, in the order of symbolNames in load.go.
enum gopool_symbol {
	GOPOOL_CREATE,
	GOPOOL_DESTROY,
	GOPOOL_GET_THREADS_COUNT,
	GOPOOL_PARALLELIZE_1D,
	GOPOOL_COMPUTE_1D,
	GOPOOL_COMPUTE_1D_TILED,
	GOPOOL_COMPUTE_2D,
	GOPOOL_COMPUTE_2D_TILED,
	GOPOOL_COMPUTE_3D_TILED,
	GOPOOL_COMPUTE_4D_TILED,
	GOPOOL_CREATE_V2,
	GOPOOL_SET_THREADS_COUNT,
	GOPOOL_SYMBOLS
};

// The original's flag against spinning. The Google fork ignores it, and spins only briefly.
#define GOPOOL_YIELD_WORKERS 2

// The fork's flag against spinning, for pools on an executor only. Where the fork waits on
// condition variables, a thread of its own that sees this flag goes to sleep without a
// second look at the pool. It can then sleep through a loop, or through pthreadpool_destroy.
#define GOPOOL_DONT_SPIN_WORKERS 4

// A loop's ranges, then its tiles; or a tile's starts, then its sizes.
struct gopool_numbers {
	size_t at[8];
};

// The Google fork's struct pthreadpool_executor.
struct gopool_executor {
	int (*num_threads)(void *executor);
	void (*schedule)(void *executor, void *context, void (*task)(void *));
};

// linked.c
extern void *gopool_linked[GOPOOL_SYMBOLS];

// symbols.c
bool gopool_is_static(void);
void *gopool_open(const char *name, bool only_if_loaded, char *error, size_t error_size);
void *gopool_lookup(void *library, const char *name);
void gopool_close(void *library);
const char *gopool_file_of(void *address);
uint64_t gopool_loads(void);             // grows whenever a library is loaded
char *gopool_loaded_files(size_t *size); // each ends in a NUL; the caller frees them

// trials.c: each may run only once.
struct gopool_trial {
	void *create_v2, *parallelize_1d, *destroy; // the library's
};
bool gopool_owns_threads(struct gopool_trial library, void *pool_of_two); // destroys the pool
int gopool_try_executor(struct gopool_trial library);
bool gopool_executor_passed(void);

// calls.c: the first argument is the library's function.
void *gopool_create(void *create, size_t threads);
void gopool_destroy(void *destroy, void *pool);
size_t gopool_get_threads_count(void *get_threads_count, void *pool);
void gopool_set_threads_count(void *set_threads_count, void *pool, size_t threads);
void gopool_loop(void *loop, int symbol, void *pool, void *function, void *argument,
                 struct gopool_numbers numbers, uint32_t flags);
void gopool_go_loop(void *loop, int symbol, void *pool, uintptr_t kernel,
                    struct gopool_numbers numbers, uint32_t flags);
size_t gopool_threads_count_in_loop(void *parallelize_1d, void *get_threads_count, void *pool, size_t items);
void gopool_empty_loop(void *parallelize_1d, void *pool, uint32_t flags);

// executor.c
struct gopool_inbox {
	int32_t pending, writer;
};
struct gopool_task {
	uintptr_t run, context;
};
void *gopool_create_v2(void *create_v2, struct gopool_inbox *inbox, size_t threads);
struct gopool_task gopool_read_task(int reader); // zero if the pipe is empty
void gopool_run_task(struct gopool_task task);

// driver.c
struct gopool_drive {
	void *parallelize_1d, *set_threads_count; // the library's; the second may be NULL
	void *pool;
	size_t threads;
	uint32_t flags;  // of each term's loop
	uintptr_t entry; // the handle of the Go function that the threads call
};
struct gopool_driver;
int gopool_driver_start(struct gopool_driver **started, struct gopool_drive what);
void gopool_driver_want(struct gopool_driver *driver, uintptr_t term, bool let_others_in);
void gopool_driver_hand_over(struct gopool_driver *driver, uintptr_t term);
void gopool_driver_quiet_after(struct gopool_driver *driver, int64_t nanoseconds);
void gopool_driver_stop(struct gopool_driver *driver);

// trampolines.c
void *gopool_tile_trampoline(int symbol);
void *gopool_thread_trampoline(void *entry);
void *gopool_probe_trampoline(void *unused);

// profiler.c
void gopool_ignore_profiler(void);
void gopool_outlast_profile(void); // for a thread that has called Go, and is about to end
void gopool_start_placeholders(size_t count);

// threads.c
int gopool_try_threads(size_t count);
int gopool_start_thread(uintptr_t *started, uintptr_t entry);
void gopool_join_thread(uintptr_t thread);
int gopool_start_probe(void);
void gopool_raise_preemption_signal(void);

#endif
