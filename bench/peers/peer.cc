// The contenders in C: the kernels of package work on one runtime, chosen by
// -DPTHREADPOOL, -DOPENMP or -DTBB, or with none of them serially. The process
// speaks the protocol that process.go describes.
//
// Usage: peer THREADS [LIBRARY | static | dynamic]
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

enum Shape { EMPTY, ITEMS, TILED_1D, PLAIN_2D, TILED_2D };

struct Loop {
	size_t shape, range_i, range_j, tile_i, tile_j, from, to;
	uint64_t steps;
	size_t columns() const { return (range_j + tile_j - 1) / tile_j; }
	size_t tiles() const { return shape <= ITEMS ? range_i : (range_i + tile_i - 1) / tile_i * columns(); }
};

static std::atomic<uint64_t> *checksum;

// As in Go, a tile is one call of a kernel that the loop cannot see into.
#define OPAQUE __attribute__((noipa))

static inline void spin(uint64_t x, uint64_t steps) {
	for (; steps > 0; steps--) {
		x ^= x << 13;
		x ^= x >> 7;
		x ^= x << 17;
	}
	__asm__ volatile("" : : "r"(x)); // or the work could move into the branch
	if (checksum) {
		*checksum += x;
	}
}

OPAQUE static void nothing(const Loop *, size_t) {}
OPAQUE static void item(const Loop *l, size_t i) {
	if (i >= l->from && i < l->to) {
		spin(i + 1, l->steps >> 16);
	}
}
OPAQUE static void tile(const Loop *l, size_t i, size_t j, size_t size_i, size_t size_j) {
	spin(i + j + 1, size_i * size_j * l->steps >> 16);
}

[[maybe_unused]] static void run_range(const Loop &l, size_t first, size_t end) {
	if (l.shape <= ITEMS) {
		for (auto kernel = l.shape == EMPTY ? nothing : item; first < end; first++) {
			kernel(&l, first);
		}
		return;
	}
	for (size_t i = first / l.columns() * l.tile_i, j = first % l.columns() * l.tile_j; first < end; i += l.tile_i, j = 0) {
		for (size_t size_i = std::min(l.tile_i, l.range_i - i); j < l.range_j && first < end; j += l.tile_j, first++) {
			tile(&l, i, j, size_i, std::min(l.tile_j, l.range_j - j));
		}
	}
}

#include "runtimes.h"

static std::vector<Loop> loops;

static void run_all() {
	for (const Loop &l : loops) {
		run(l);
	}
}

static double now() {
	return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static double time_batch(long batch) {
	double start = now();
	for (long n = 0; n < batch; n++) {
		run_all();
	}
	return now() - start;
}

// The same steps as timeSlice in child.go.
static void time_slice(double budget, double idle, double least_batch) {
	long batch = 1;
	for (double start = now(); now() - start < budget;) {
		if (time_batch(batch) < least_batch) {
			batch *= 2;
		}
	}
	std::vector<double> samples;
	for (double start = now(); now() - start < budget;) {
		if (idle > 0) {
			usleep(idle / 1000);
		}
		samples.push_back(time_batch(batch) / batch);
	}
	std::sort(samples.begin(), samples.end());
	std::cout << samples[samples.size() / 2] << ' ' << samples[samples.size() * 99 / 100] << " 0" << std::endl;
}

static double cpu_time() {
	rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return 1e9 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) + 1e3 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

int main(int argc, char **argv) {
	size_t count;
	if (argc < 2 || !(std::cin >> count)) {
		return 2;
	}
	loops.resize(count);
	for (Loop &l : loops) {
		std::cin >> l.shape >> l.range_i >> l.range_j >> l.tile_i >> l.tile_j >> l.from >> l.to >> l.steps;
	}
	start(atoi(argv[1]), argc > 2 ? argv[2] : "");
	std::atomic<uint64_t> sum{0};
	checksum = &sum;
	run_all();
	checksum = nullptr;
	std::cout << "ready " << sum << std::endl;

	std::string request;
	for (double budget, idle, least_batch; std::cin >> request >> budget >> idle >> least_batch;) {
		if (request == "time") {
			time_slice(budget, idle, least_batch);
			continue;
		}
		usleep(idle / 3000);
		double before = cpu_time();
		for (double start = now(); now() - start < budget;) {
			run_all();
		}
		usleep(idle / 1000);
		std::cout << cpu_time() - before << " 0 0" << std::endl;
	}
}
