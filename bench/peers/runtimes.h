// Defines start and run for the runtime that peer.cc is built for.
#if defined(PTHREADPOOL)

#include <dlfcn.h>

// Each loop goes to the library's function for its shape, as in NNPACK.
static void *pool, *parallelize_1d, *parallelize_1d_tiled, *parallelize_2d, *parallelize_2d_tiled;

template <typename Kernel, typename... Numbers>
static void call(void *function, Kernel kernel, const Loop &l, uint32_t flags, Numbers... numbers) {
	reinterpret_cast<void (*)(void *, Kernel, const Loop *, Numbers..., uint32_t)>(function)(pool, kernel, &l, numbers..., flags);
}

static void strip(const Loop *l, size_t i, size_t size_i) { tile(l, i, 0, size_i, 1); }
static void cell(const Loop *l, size_t i, size_t j) { tile(l, i, j, 1, 1); }

static void start(int threads, const char *path) {
	void *library = dlopen(path, RTLD_NOW);
	if (!library) {
		std::cerr << dlerror() << std::endl;
		exit(1);
	}
	pool = reinterpret_cast<void *(*)(size_t)>(dlsym(library, "pthreadpool_create"))(threads);
	parallelize_1d = dlsym(library, "pthreadpool_parallelize_1d");
	parallelize_1d_tiled = dlsym(library, "pthreadpool_parallelize_1d_tile_1d");
	parallelize_2d = dlsym(library, "pthreadpool_parallelize_2d");
	parallelize_2d_tiled = dlsym(library, "pthreadpool_parallelize_2d_tile_2d");
}

static void run(const Loop &l) {
	const uint32_t disable_denormals = 1;
	switch (l.shape) {
	case TILED_1D:
		return call(parallelize_1d_tiled, strip, l, disable_denormals, l.range_i, l.tile_i);
	case PLAIN_2D:
		return call(parallelize_2d, cell, l, disable_denormals, l.range_i, l.range_j);
	case TILED_2D:
		return call(parallelize_2d_tiled, tile, l, disable_denormals, l.range_i, l.range_j, l.tile_i, l.tile_j);
	default:
		return call(parallelize_1d, l.shape == EMPTY ? nothing : item, l, 0, l.range_i);
	}
}

#elif defined(OPENMP)

#include <omp.h>

// Ranges of tiles, cut as for the Go peers, spare OpenMP a division for each tile.
static size_t parts;
static bool dynamic;

static void start(int threads, const std::string &schedule) {
	omp_set_num_threads(threads);
	dynamic = schedule == "dynamic";
	parts = dynamic ? 64 * threads : threads;
}

static void run(const Loop &l) {
	const size_t tiles = l.tiles(), size = (tiles + parts - 1) / parts, count = (tiles + size - 1) / size;
	if (dynamic) {
#pragma omp parallel for schedule(dynamic) if (count > 1)
		for (size_t part = 0; part < count; part++) {
			run_range(l, part * size, std::min(tiles, (part + 1) * size));
		}
	} else {
#pragma omp parallel for schedule(static) if (count > 1)
		for (size_t part = 0; part < count; part++) {
			run_range(l, part * size, std::min(tiles, (part + 1) * size));
		}
	}
}

#elif defined(TBB)

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

static bool dynamic;

static void start(int threads, const std::string &partitioner) {
	static tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
	dynamic = partitioner == "dynamic";
}

static void run(const Loop &l) {
	tbb::blocked_range<size_t> all(0, l.tiles());
	auto body = [&](const tbb::blocked_range<size_t> &range) { run_range(l, range.begin(), range.end()); };
	if (dynamic) {
		tbb::parallel_for(all, body, tbb::auto_partitioner());
	} else {
		tbb::parallel_for(all, body, tbb::static_partitioner());
	}
}

#else

static void start(int, const char *) {}
static void run(const Loop &l) { run_range(l, 0, l.tiles()); }

#endif
