// The functions of legacy.c that loops.go calls. This header is not for users.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Sets up the process-wide state of legacy.c, unless that has been done.
void legacyabi_prepare(void);

// The tiles that a thread has claimed and not yet run.
struct legacyabi_progress {
	size_t next, end;
};

// Runs the tiles in progress, and then any further blocks that it can claim without returning to Go. It
// adds offset to each tile's number. The last four arguments are the fields of sched.Claims. The result
// says where it stopped.
struct legacyabi_progress legacyabi_run_blocks(uintptr_t loop, size_t offset, struct legacyabi_progress progress,
                                               uint32_t *signal, uint64_t *word, size_t most, size_t until);

// A loop's kernel and shape, for package profile.
struct legacyabi_description {
	uintptr_t function;
	int rank;
	size_t ranges[4], tiles[4];
};

struct legacyabi_description legacyabi_describe(uintptr_t loop);
