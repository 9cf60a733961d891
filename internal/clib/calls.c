//go:build unix

// Calls the library's functions through their addresses, which Go cannot do.
#include "binding.h"

void *gopool_create(void *create, size_t threads) { return ((void *(*)(size_t))create)(threads); }

void gopool_destroy(void *destroy, void *pool) { ((void (*)(void *))destroy)(pool); }

size_t gopool_get_threads_count(void *get_threads_count, void *pool) {
	return ((size_t(*)(void *))get_threads_count)(pool);
}

void gopool_set_threads_count(void *set_threads_count, void *pool, size_t threads) {
	((size_t(*)(void *, size_t))set_threads_count)(pool, threads);
}

// Every loop takes a pool, a function, its argument, and then the given types.
#define LOOP(...) ((void (*)(void *, void *, void *, __VA_ARGS__))loop)
#define PAIR size_t, size_t

void gopool_loop(void *loop, int symbol, void *pool, void *function, void *argument,
                 struct gopool_numbers numbers, uint32_t flags) {
	const size_t *n = numbers.at;
	switch (symbol) {
	case GOPOOL_PARALLELIZE_1D:
		LOOP(size_t, uint32_t)(pool, function, argument, n[0], flags);
		break;
	case GOPOOL_COMPUTE_1D:
		LOOP(size_t)(pool, function, argument, n[0]);
		break;
	case GOPOOL_COMPUTE_1D_TILED:
	case GOPOOL_COMPUTE_2D:
		LOOP(PAIR)(pool, function, argument, n[0], n[1]);
		break;
	case GOPOOL_COMPUTE_2D_TILED:
		LOOP(PAIR, PAIR)(pool, function, argument, n[0], n[1], n[2], n[3]);
		break;
	case GOPOOL_COMPUTE_3D_TILED:
		LOOP(PAIR, PAIR, PAIR)(pool, function, argument, n[0], n[1], n[2], n[3], n[4], n[5]);
		break;
	case GOPOOL_COMPUTE_4D_TILED:
		LOOP(PAIR, PAIR, PAIR, PAIR)(pool, function, argument, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]);
		break;
	}
}

void gopool_go_loop(void *loop, int symbol, void *pool, uintptr_t kernel,
                    struct gopool_numbers numbers, uint32_t flags) {
	gopool_loop(loop, symbol, pool, gopool_tile_trampoline(symbol), (void *)kernel, numbers, flags);
}

struct count_request {
	void *get_threads_count, *pool;
	size_t count;
};

static void read_count(void *argument, size_t item) {
	struct count_request *request = argument;
	if (item == 0) {
		request->count = gopool_get_threads_count(request->get_threads_count, request->pool);
	}
}

size_t gopool_threads_count_in_loop(void *loop, void *get_threads_count, void *pool, size_t items) {
	struct count_request request = {get_threads_count, pool, 1};
	LOOP(size_t, uint32_t)(pool, read_count, &request, items, 0);
	return request.count;
}

static void do_nothing(void *argument, size_t item) { (void)argument, (void)item; }

// Idle threads obey the flags of the pool's last loop, which this replaces.
void gopool_empty_loop(void *loop, void *pool, uint32_t flags) {
	LOOP(size_t, uint32_t)(pool, do_nothing, NULL, 2, flags); // one item would not reach the workers
}
