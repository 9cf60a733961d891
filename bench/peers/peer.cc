// The program for the contenders in C. It runs the C kernels on one parallel runtime, which is
// chosen by compiling with -DPTHREADPOOL, -DOPENMP or -DTBB. With none of those it runs them
// serially. It answers the requests that process.go describes.
//
// Usage: peer THREADS FORM LIBRARY
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "../contend/kernels.h"

static size_t threads;
static bool dynamic;

static size_t columns_of(const Loop &l) { return (l.range_j + l.tile_j - 1) / l.tile_j; }

[[maybe_unused]] static size_t tiles_of(const Loop &l) {
	return l.shape <= ITEMS || l.shape == PRODUCT ? l.range_i : (l.range_i + l.tile_i - 1) / l.tile_i * columns_of(l);
}

[[maybe_unused]] static void run_block(const Loop &l, size_t first, size_t end) {
	if (l.shape == PRODUCT) {
		return multiply(&l, first, end - first);
	}
	if (l.shape <= ITEMS) {
		for (auto kernel = l.shape == EMPTY ? nothing : item; first < end; first++) {
			kernel(&l, first);
		}
		return;
	}
	for (size_t i = first / columns_of(l) * l.tile_i, j = first % columns_of(l) * l.tile_j; first < end; i += l.tile_i, j = 0) {
		for (size_t size_i = std::min(l.tile_i, l.range_i - i); j < l.range_j && first < end; j += l.tile_j, first++) {
			l.shape == CONVOLUTION ? convolve(&l, i, j) : tile(&l, i, j, size_i, std::min(l.tile_j, l.range_j - j));
		}
	}
}

#include "runtimes.h"

static std::vector<Loop> loops;
static std::vector<size_t> outputs;

static void read_loops() {
	const int constants_file = 3;
	auto constants = static_cast<const float *>(mmap(nullptr, lseek(constants_file, 0, SEEK_END), PROT_READ, MAP_SHARED, constants_file, 0));
	size_t count = 0, total = 0;
	std::cin >> count >> total;
	auto out = static_cast<float *>(mmap(nullptr, 4 * total + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0));
	if (constants == MAP_FAILED || out == MAP_FAILED) {
		perror("peer: mmap");
		exit(1);
	}
	while (loops.size() < count) {
		Loop l;
		long input, weights, written;
		std::cin >> l.shape >> l.range_i >> l.range_j >> l.tile_i >> l.tile_j >> l.from >> l.to >> l.steps >> l.depth >> l.width >>
		    l.window >> input >> weights >> written;
		auto source = [&](long offset) -> const float * { return offset < 0 ? loops.end()[offset].out : constants + offset; };
		l.in = source(input);
		l.matrix = source(weights);
		l.out = out;
		out += written;
		loops.push_back(l);
		outputs.push_back(written);
	}
}

static void run_all() {
	for (const Loop &l : loops) {
		run(l);
	}
}

// The rest of this file measures in the same way as child.go.

static void check() {
	for (size_t n = 0; n < loops.size(); n++) {
		std::fill_n(loops[n].out, outputs[n], NAN);
	}
	checking = true;
	run_all();
	checking = false;
	double digest = 0;
	for (size_t n = 0; n < loops.size(); n++) {
		for (size_t i = 0; i < outputs[n]; i++) {
			digest += std::fabs(loops[n].out[i]) * (1.0 + i % 7);
		}
	}
	std::cout << checksum << ' ' << digest << std::endl;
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

static void time_slice(double warm_up, double budget, double idle, double least_batch) {
	long batch = 1;
	for (double start = now(); now() - start < warm_up;) {
		if (idle > 0) {
			usleep(idle / 1000);
		}
		if (time_batch(batch) < least_batch) {
			batch *= 2;
		}
	}
	std::vector<double> samples;
	for (double start = now(); samples.empty() || now() - start < budget;) {
		if (idle > 0) {
			usleep(idle / 1000);
		}
		samples.push_back(time_batch(batch) / batch);
	}
	std::sort(samples.begin(), samples.end());
	std::cout << samples[samples.size() / 2] << ' ' << samples[samples.size() * 99 / 100] << " 0 0" << std::endl;
}

static double cpu_time() {
	rusage usage;
	getrusage(RUSAGE_SELF, &usage);
	return 1e9 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) + 1e3 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void cpu_at_rest(double budget, double rest) {
	usleep(rest / 3000);
	double before = cpu_time();
	for (double start = now(); now() - start < budget;) {
		run_all();
	}
	usleep(rest / 1000);
	std::cout << cpu_time() - before << " 0 0 0" << std::endl;
}

int main(int argc, char **argv) {
	if (argc != 4) {
		return 2;
	}
	threads = atoi(argv[1]);
	dynamic = std::string(argv[2]) == "dynamic";
	read_loops();
	start(argv[3]);
	run_all();
	std::cout.precision(12);
	std::cout << "ready" << std::endl;

	std::string request;
	for (double warm_up, budget, idle, least_batch; std::cin >> request >> warm_up >> budget >> idle >> least_batch;) {
		if (request == "check") {
			check();
		} else if (request == "rest") {
			cpu_at_rest(budget, idle);
		} else {
			time_slice(request == "once" ? 0 : warm_up, budget, idle, least_batch);
		}
	}
}
