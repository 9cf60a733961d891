#include <stddef.h>
#include <stdint.h>

enum { TILE = 256 };
enum bug { NONE, SHARED_SCRATCH, WRITES_PAST_END, READS_NEIGHBOUR, FOLLOWS_CUT, FOLLOWS_ORDER, FOLLOWS_THREADS };

// out has room for one value after the last tile.
void ckernels_run(void *pool, enum bug bug, int32_t *out, size_t tiles);
