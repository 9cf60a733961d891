#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shape {
	COMPUTE_1D, COMPUTE_1D_TILED, COMPUTE_2D, COMPUTE_2D_TILED, COMPUTE_3D_TILED, COMPUTE_4D_TILED,
	PARALLELIZE_1D, PARALLELIZE_1D_TILE_1D, PARALLELIZE_2D, PARALLELIZE_2D_TILE_2D
};

// A loop's ranges and tile sizes, or a tile's starts and sizes.
struct extent {
	size_t at[4], size[4];
};

struct call {
	void *pool;
	enum shape shape;
	struct extent extent;
	uint32_t flags;
	uintptr_t kernel; // a cgo.Handle
};

struct mode {
	bool flush, round_upward;
};

void cloops_run(struct call call);
int cloops_on_new_thread(uintptr_t work);
size_t cloops_count(void *pool, size_t range, size_t tile);
bool cloops_flushes(void);
void cloops_in_mode(uintptr_t work, struct mode mode);
size_t cloops_count_in_mode(void *pool, size_t items, struct mode mode);
bool cloops_rounds_upward(void);
int cloops_in_forked_child(void *pool);
size_t cloops_swap_workers_rounding(void *pool, bool upward);
