#ifndef GOPOOL_SHARING_H
#define GOPOOL_SHARING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// With this flag, the threads of an older library sleep after the loop instead of spinning.
// The Google fork ignores it, and spins only briefly.
#define GOPOOL_YIELD_WORKERS 2

typedef void (*gopool_parallelize_1d)(void *pool, void (*kernel)(void *, size_t), void *argument, size_t items,
                                      uint32_t flags);

// The library's functions. The last is NULL except in the Google fork.
struct gopool_library {
	gopool_parallelize_1d parallelize_1d;
	void (*destroy)(void *pool);
	size_t (*get_threads_count)(void *pool);
	size_t (*set_threads_count)(void *pool, size_t threads);
};

static inline void gopool_do_nothing(void *argument, size_t item) { (void)argument, (void)item; }

// Idle threads obey the flags of the pool's last loop, and an empty loop replaces those.
// It has two items, since the library would run a single one without its threads.
static inline void gopool_empty_loop(gopool_parallelize_1d parallelize_1d, void *pool, uint32_t flags) {
	parallelize_1d(pool, gopool_do_nothing, NULL, 2, flags);
}

// driver.c
struct gopool_driver_config {
	struct gopool_library library;
	void *pool;
	size_t threads;
	uint32_t flags; // of each term's loop
	uintptr_t key;  // of the Go function that the threads call
};
struct gopool_driver;
int gopool_driver_start(struct gopool_driver **started, struct gopool_driver_config config); // returns 0 or an errno
void gopool_driver_begin(struct gopool_driver *driver, uintptr_t term);
void gopool_driver_end(struct gopool_driver *driver, bool let_others_in);
void gopool_driver_end_spinning(struct gopool_driver *driver, bool wanted);
void gopool_driver_stop(struct gopool_driver *driver);

// checks.c. It destroys the pool, and may run only once.
bool gopool_owns_threads(struct gopool_library library, void *pool_of_two);

#endif
