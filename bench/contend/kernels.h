// The kernels of package work, in C. Both cgo and ../peers/peer.cc compile them.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EMPTY, ITEMS, TILED_1D, PLAIN_2D, TILED_2D, PRODUCT, COLUMNS, CONVOLUTION };
enum { GROUP = 16 };

typedef struct {
	size_t shape, range_i, range_j, tile_i, tile_j, from, to, depth, width, window;
	uint64_t steps;
	const float *in, *matrix;
	float *out;
} Loop;

// OPAQUE keeps the compiler from inlining a kernel into its loop. So each tile costs one call, as
// it does in Go.
#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

static bool checking;
static uint64_t checksum;

static inline void spin(uint64_t x, uint64_t steps) {
	for (; steps > 0; steps--) {
		x ^= x << 13;
		x ^= x >> 7;
		x ^= x << 17;
	}
	__asm__ volatile("" : : "r"(x)); // keeps the compiler from moving the loop into the branch below
	if (checking) {
		__atomic_fetch_add(&checksum, x, __ATOMIC_RELAXED);
	}
}

static inline void spin_tile(const Loop *l, size_t i, size_t j, size_t size_i, size_t size_j) {
	spin(i + j + 1, size_i * size_j * l->steps >> 16);
}

OPAQUE static void nothing(const Loop *l, size_t i) { (void)l, (void)i; }
OPAQUE static void item(const Loop *l, size_t i) {
	if (i >= l->from && i < l->to) {
		spin(i + 1, l->steps >> 16);
	}
}
__attribute__((unused)) OPAQUE static void strip(const Loop *l, size_t i, size_t size_i) { spin_tile(l, i, 0, size_i, 1); }
__attribute__((unused)) OPAQUE static void cell(const Loop *l, size_t i, size_t j) { spin_tile(l, i, j, 1, 1); }
OPAQUE static void tile(const Loop *l, size_t i, size_t j, size_t size_i, size_t size_j) { spin_tile(l, i, j, size_i, size_j); }

static void portable_rows(float *out, size_t count, const float *matrix, const float *vector, size_t depth) {
	for (size_t i = 0; i < count; i++, matrix += depth) {
		float sums[4] = {0};
		for (size_t j = 0; j < depth; j += 4) {
			for (size_t n = 0; n < 4; n++) {
				sums[n] += matrix[j + n] * vector[j + n];
			}
		}
		out[i] = sums[0] + sums[1] + sums[2] + sums[3];
	}
}

static void portable_patch(float *out, const float *in, const float *weights, size_t window, size_t depth, size_t line, size_t channels, size_t width) {
	for (size_t p = 0; p < width; p++) {
		float sums[GROUP] = {0};
		const float *w = weights;
		for (size_t y = 0; y < window; y++) {
			for (size_t n = 0; n < window * depth; n++, w += GROUP) {
				for (size_t c = 0; c < GROUP; c++) {
					sums[c] += in[y * line + p * depth + n] * w[c];
				}
			}
		}
		for (size_t c = 0; c < GROUP; c++) {
			out[p * channels + c] = sums[c] > 0 ? sums[c] : 0;
		}
	}
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define FASTEST(kernel) (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? avx2_##kernel : portable_##kernel)
#define UNROLLED(n) _Pragma("GCC unroll 4") for (size_t n = 0; n < 4; n++)

AVX2 static void avx2_rows(float *out, size_t count, const float *matrix, const float *vector, size_t depth) {
	for (size_t i = 0; i < count; i++) {
		__m256 sums[4] = {{0}};
		for (const float *x = vector; x < vector + depth; x += 32, matrix += 32) {
			UNROLLED(n) sums[n] = _mm256_fmadd_ps(_mm256_loadu_ps(x + 8 * n), _mm256_loadu_ps(matrix + 8 * n), sums[n]);
		}
		__m256 eight = (sums[0] + sums[1]) + (sums[2] + sums[3]);
		__m128 four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1), two = four + _mm_movehl_ps(four, four);
		out[i] = two[0] + two[1];
	}
}

AVX2 static void avx2_patch(float *out, const float *in, const float *weights, size_t window, size_t depth, size_t line, size_t channels, size_t width) {
	for (; width > 0; width -= 4, in += 4 * depth, out += 4 * channels) {
		__m256 zero = {0}, low[4] = {{0}}, high[4] = {{0}};
		const float *w = weights;
		for (size_t y = 0; y < window; y++) {
			for (const float *x = in + y * line, *end = x + window * depth; x < end; x++, w += GROUP) {
				UNROLLED(p) {
					__m256 value = _mm256_set1_ps(x[p * depth]);
					low[p] = _mm256_fmadd_ps(value, _mm256_loadu_ps(w), low[p]);
					high[p] = _mm256_fmadd_ps(value, _mm256_loadu_ps(w + 8), high[p]);
				}
			}
		}
		UNROLLED(p) {
			_mm256_storeu_ps(out + p * channels, _mm256_max_ps(low[p], zero));
			_mm256_storeu_ps(out + p * channels + 8, _mm256_max_ps(high[p], zero));
		}
	}
}
#else
#define FASTEST(kernel) portable_##kernel
#endif

OPAQUE static void multiply(const Loop *l, size_t first, size_t count) {
	FASTEST(rows)(l->out + first, count, l->matrix + first * l->depth, l->in, l->depth);
}

OPAQUE static void convolve(const Loop *l, size_t row, size_t g) {
	size_t channels = l->range_j * GROUP, line = (l->width + l->window - 1) * l->depth;
	const float *weights = l->matrix + g * GROUP * l->window * l->window * l->depth;
	FASTEST(patch)(l->out + row * l->width * channels + g * GROUP, l->in + row * line, weights, l->window, l->depth, line, channels, l->width);
}
