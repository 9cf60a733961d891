/* caffe2's legacy_pthreadpool API. A Go program gets the definitions by
 * importing github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi.
 *
 * A loop calls its function once for each tile. It passes the argument, the tile's
 * start on each axis and, in a tiled loop, the tile's sizes, clipped to the range. It
 * returns when all tiles have run. Loops on one pool take turns, except on a handle
 * from legacyabi.ConcurrentHandle.
 *
 * If any range is 0 a loop makes no call. Otherwise a tile size of 0, a NULL
 * function, or more tiles than size_t can count abort the process, with a message
 * that names the argument. A function must return, and neither throw nor longjmp.
 *
 * A pool is one of these, and never a caffe2::ThreadPool*:
 *
 * - NULL. Its loops run on their callers.
 * - A handle from Go's legacyabi.Handle or ConcurrentHandle. Its loops may nest.
 *   Inside a tile of a real pool's loop, they run on their callers and take no turn.
 *   On a thread that C created, a call waits until Go has initialised every package.
 * - A real pthreadpool_t. Inside a tile of any loop of this header, its loops run on
 *   their callers. Otherwise the C library's limits apply. A loop deadlocks if it starts
 *   inside a loop that the library itself is running on the same pool. With libraries
 *   older than the Google fork, a pool from legacy_pthreadpool_create spins for about
 *   30 ms after each loop that lacks flag 2.
 *
 * Every tile runs with its caller's rounding and flushing of denormals.
 * In the child of a fork, every pool acts as NULL does, and none can be created.
 */
#ifndef LEGACY_PTHREADPOOL_H
#define LEGACY_PTHREADPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same type as the library's pthreadpool_t. */
typedef struct pthreadpool *legacy_pthreadpool_t;

typedef void (*legacy_pthreadpool_function_1d_t)(void *argument, size_t i);
typedef void (*legacy_pthreadpool_function_1d_tiled_t)(void *argument, size_t i, size_t size_i);
typedef void (*legacy_pthreadpool_function_2d_t)(void *argument, size_t i, size_t j);
typedef void (*legacy_pthreadpool_function_2d_tiled_t)(void *argument, size_t i, size_t j, size_t size_i, size_t size_j);
typedef void (*legacy_pthreadpool_function_3d_tiled_t)(void *argument, size_t i, size_t j, size_t k,
                                                       size_t size_i, size_t size_j, size_t size_k);
typedef void (*legacy_pthreadpool_function_4d_tiled_t)(void *argument, size_t i, size_t j, size_t k, size_t l,
                                                       size_t size_i, size_t size_j, size_t size_k, size_t size_l);

/* The count includes the caller. A count of 0 means PTHREADPOOL_THREADS if that is set, and
 * otherwise Go's GOMAXPROCS. The result is a real pthreadpool_t, or the handle of a new Go pool
 * if PTHREADPOOL_ENGINE is "go" or the C library does not load. It is NULL if the threads
 * cannot be created. */
legacy_pthreadpool_t legacy_pthreadpool_create(size_t threads_count);
size_t legacy_pthreadpool_get_threads_count(legacy_pthreadpool_t pool);
/* Destroys a pool from legacy_pthreadpool_create, and ignores a handle from legacyabi.Handle.
 * Never pass it the handle from a Go pool's Lend: the Go code that owns that pool closes it. */
void legacy_pthreadpool_destroy(legacy_pthreadpool_t pool);
/* Reports whether pool is the handle of a view whose context has ended. Its loops then skip
 * tiles. If this is false after a loop, that loop ran all its tiles. caffe2 has no such function. */
bool legacy_pthreadpool_stopped(legacy_pthreadpool_t pool);

/* Flag 1 flushes denormals to zero, except in x87 arithmetic. Flag 2 puts the
 * workers to sleep afterwards. */
void legacy_pthreadpool_parallelize_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                       void *argument, size_t range_i, uint32_t flags);
void legacy_pthreadpool_parallelize_1d_tile_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                               void *argument, size_t range_i, size_t tile_i, uint32_t flags);
void legacy_pthreadpool_parallelize_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                       void *argument, size_t range_i, size_t range_j, uint32_t flags);
void legacy_pthreadpool_parallelize_2d_tile_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                               void *argument, size_t range_i, size_t range_j, size_t tile_i,
                                               size_t tile_j, uint32_t flags);

void legacy_pthreadpool_compute_1d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_t function,
                                   void *argument, size_t range_i);
void legacy_pthreadpool_compute_1d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_1d_tiled_t function,
                                         void *argument, size_t range_i, size_t tile_i);
void legacy_pthreadpool_compute_2d(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_t function,
                                   void *argument, size_t range_i, size_t range_j);
void legacy_pthreadpool_compute_2d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_2d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t tile_i, size_t tile_j);
void legacy_pthreadpool_compute_3d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_3d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k,
                                         size_t tile_i, size_t tile_j, size_t tile_k);
void legacy_pthreadpool_compute_4d_tiled(legacy_pthreadpool_t pool, legacy_pthreadpool_function_4d_tiled_t function,
                                         void *argument, size_t range_i, size_t range_j, size_t range_k, size_t range_l,
                                         size_t tile_i, size_t tile_j, size_t tile_k, size_t tile_l);

#ifdef __cplusplus
}

#ifndef CAFFE2_UTILS_PTHREADPOOL_H_ /* if caffe2's own header came first, it has defined the class */
/* If caffe2's header comes later, with USE_PTHREADPOOL, it would define the class again. This
 * header has all of its declarations, so it sets that header's include guard. */
#ifdef USE_PTHREADPOOL
#define CAFFE2_UTILS_PTHREADPOOL_H_
#endif
extern "C++" {
namespace caffe2 {
/* In caffe2, this says that the pool is a real pthreadpool_t. Here it has no effect. */
class WithCastToNewThreadPool {
	bool unused_ __attribute__((unused));

public:
	explicit WithCastToNewThreadPool(bool is_real_pool);
	~WithCastToNewThreadPool();
};
}
}
#endif
#endif

#ifdef USE_INTERNAL_PTHREADPOOL_IMPL
#define pthreadpool_t legacy_pthreadpool_t
#define pthreadpool_function_1d_t legacy_pthreadpool_function_1d_t
#define pthreadpool_function_1d_tiled_t legacy_pthreadpool_function_1d_tiled_t
#define pthreadpool_function_2d_t legacy_pthreadpool_function_2d_t
#define pthreadpool_function_2d_tiled_t legacy_pthreadpool_function_2d_tiled_t
#define pthreadpool_function_3d_tiled_t legacy_pthreadpool_function_3d_tiled_t
#define pthreadpool_function_4d_tiled_t legacy_pthreadpool_function_4d_tiled_t
#define pthreadpool_create legacy_pthreadpool_create
#define pthreadpool_get_threads_count legacy_pthreadpool_get_threads_count
#define pthreadpool_destroy legacy_pthreadpool_destroy
#define pthreadpool_parallelize_1d legacy_pthreadpool_parallelize_1d
#define pthreadpool_compute_1d legacy_pthreadpool_compute_1d
#define pthreadpool_compute_1d_tiled legacy_pthreadpool_compute_1d_tiled
#define pthreadpool_compute_2d legacy_pthreadpool_compute_2d
#define pthreadpool_compute_2d_tiled legacy_pthreadpool_compute_2d_tiled
#define pthreadpool_compute_3d_tiled legacy_pthreadpool_compute_3d_tiled
#define pthreadpool_compute_4d_tiled legacy_pthreadpool_compute_4d_tiled
#endif

#endif
