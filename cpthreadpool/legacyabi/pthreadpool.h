/* For sources that say #include <pthreadpool.h>, as NNPACK's and QNNPACK's do. With
 * USE_INTERNAL_PTHREADPOOL_IMPL, the loops that those two call become the functions of
 * legacy_pthreadpool.h, and the C library's header need not be installed. Without the macro,
 * this file only includes the C library's header.
 */
#pragma GCC system_header /* -Wpedantic allows #include_next only in a system header */

/* Calls of any other pthreadpool_* function still go to the C library. They need
 * -lpthreadpool and a real pthreadpool_t. */
#ifndef USE_INTERNAL_PTHREADPOOL_IMPL
#include_next <pthreadpool.h>
#elif !defined(LEGACY_PTHREADPOOL_NNPACK_NAMES)
#define LEGACY_PTHREADPOOL_NNPACK_NAMES
#if __has_include_next(<pthreadpool.h>)
#ifndef PTHREADPOOL_NO_DEPRECATED_API
#define PTHREADPOOL_NO_DEPRECATED_API /* or the library's header would mark pthreadpool_compute_* as deprecated */
#endif
#include_next <pthreadpool.h>
#endif

#include "legacy_pthreadpool.h"

#define pthreadpool_task_1d_t legacy_pthreadpool_function_1d_t
#define pthreadpool_task_1d_tile_1d_t legacy_pthreadpool_function_1d_tiled_t
#define pthreadpool_task_2d_t legacy_pthreadpool_function_2d_t
#define pthreadpool_task_2d_tile_2d_t legacy_pthreadpool_function_2d_tiled_t
#define pthreadpool_parallelize_1d_tile_1d legacy_pthreadpool_parallelize_1d_tile_1d
#define pthreadpool_parallelize_2d legacy_pthreadpool_parallelize_2d
#define pthreadpool_parallelize_2d_tile_2d legacy_pthreadpool_parallelize_2d_tile_2d

#ifndef PTHREADPOOL_FLAG_DISABLE_DENORMALS
#define PTHREADPOOL_FLAG_DISABLE_DENORMALS 1
#endif
#ifndef PTHREADPOOL_FLAG_YIELD_WORKERS
#define PTHREADPOOL_FLAG_YIELD_WORKERS 2
#endif
#endif
