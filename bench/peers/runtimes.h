// Defines start and run for the runtime that peer.cc is built for.
#if defined(PTHREADPOOL)

#include "../contend/cpool.h"

static void *pool;

static void start(const char *path) {
	void *library = load_library(path);
	if (!library) {
		std::cerr << dlerror() << std::endl;
		exit(1);
	}
	pool = reinterpret_cast<void *(*)(size_t)>(dlsym(library, "pthreadpool_create"))(threads);
}

static void run(const Loop &l) { run_on_pool(pool, threads, dynamic, &l); }

#elif defined(OPENMP)

#include <omp.h>

static void start(const char *) { omp_set_num_threads(threads); }

// The tiles are grouped into the same blocks as for the Go peers. That saves OpenMP a division for
// each tile.
static void run(const Loop &l) {
	const size_t blocks = threads * (!dynamic ? 1 : l.shape == PRODUCT ? 4 : 64);
	const size_t tiles = tiles_of(l), size = (tiles + blocks - 1) / blocks, count = (tiles + size - 1) / size;
	if (dynamic) {
#pragma omp parallel for schedule(dynamic) if (count > 1)
		for (size_t block = 0; block < count; block++) {
			run_block(l, block * size, std::min(tiles, (block + 1) * size));
		}
	} else {
#pragma omp parallel for schedule(static) if (count > 1)
		for (size_t block = 0; block < count; block++) {
			run_block(l, block * size, std::min(tiles, (block + 1) * size));
		}
	}
}

#elif defined(TBB)

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

static void start(const char *) { static tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads); }

static void run(const Loop &l) {
	tbb::blocked_range<size_t> all(0, tiles_of(l));
	auto body = [&](const tbb::blocked_range<size_t> &range) { run_block(l, range.begin(), range.end()); };
	if (dynamic) {
		tbb::parallel_for(all, body, tbb::auto_partitioner());
	} else {
		tbb::parallel_for(all, body, tbb::static_partitioner());
	}
}

#else

static void start(const char *) {}
static void run(const Loop &l) { run_block(l, 0, tiles_of(l)); }

#endif
