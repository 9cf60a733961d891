// The functions of run.c that only this package calls. This header is not for users.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Tells C where the handles are. It must be called before C gets one.
void legacyabi_set_handles(void *first, size_t size);

// The tiles that a thread has claimed and not yet run.
struct legacyabi_progress {
	size_t next, end;
};

// Runs the tiles in progress, and then any further blocks that it can claim without returning to Go. The
// arguments between loop and thread are those of a struct gopool_claims. The result says where it stopped.
struct legacyabi_progress legacyabi_run_blocks(uintptr_t loop, size_t offset, struct legacyabi_progress progress,
                                               uint32_t *signal, uint64_t *word, size_t most, size_t until, size_t thread);

// A loop's shape, for packages profile and pooltest.
struct legacyabi_description {
	int rank;
	size_t ranges[6], tiles[6];
};

struct legacyabi_description legacyabi_describe(uintptr_t loop);

// What Go must know of a loop in order to schedule it.
struct legacyabi_job {
	uintptr_t loop; // the address of a struct gopool_loop; not a pointer, which cgo would check in every call
	uintptr_t kernel;
	size_t tiles;
	size_t size; // the product of the ranges, which may have wrapped round
	uint32_t flags, float_mode;
	bool dynamic, may_stop;
	bool in_real_pool; // the calling thread is inside a tile of a real pool's loop
};

struct gopool_loop;

// Runs a loop on a real pthreadpool_t, or else on its caller if the pool cannot be used.
void legacyabi_run_on_real_pool(void *pool, const struct gopool_loop *loop);
