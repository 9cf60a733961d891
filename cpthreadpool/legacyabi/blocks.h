// How loops.go has legacy.c run tiles. This header is not for users.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Runs tiles offset + first to offset + end, and then the blocks that it can claim from word, as
// the scheduler's Claims describes. It returns the end of the last, less offset.
size_t legacyabi_run_blocks(uintptr_t loop, size_t offset, size_t first, size_t end, uint64_t *word, size_t most, size_t until);
