// How loops.go has legacy.c run tiles. This header is not for users.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The tiles that a thread has claimed and not yet run.
struct legacyabi_progress {
	size_t next, end;
};

// Runs those tiles, each with offset added to its number, and then the blocks that it can claim.
// The other arguments are the scheduler's Claims.
struct legacyabi_progress legacyabi_run_blocks(uintptr_t loop, size_t offset, struct legacyabi_progress progress,
                                               uint32_t *signal, uint64_t *word, size_t most, size_t until);

struct legacyabi_description {
	uintptr_t function;
	int rank;
	size_t ranges[4], tiles[4];
};

struct legacyabi_description legacyabi_describe(uintptr_t loop);
