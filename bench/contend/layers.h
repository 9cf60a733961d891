// The kernels of two layers that exist only in C. They have NNPACK's loops, tiles and
// kinds of buffer, and share no code with it. ../work/layers.go makes their loops.
#pragma once
#include <string.h>

#include "kernels.h"

// Winograd's F(6 × 6, 3 × 3) turns each patch of 8 × 8 inputs into 6 × 6 outputs. A
// tuple is one row of a transformed patch or kernel.
enum { PATCH = 8, STEP = 6, WINDOW = 3 };

// The multiplication keeps the sums for 3 patches and 4 output channels in registers. So the
// transforms store their tuples in groups of those sizes.
enum { PATCH_GROUP = 3, CHANNEL_GROUP = 4 };

typedef float Tuple __attribute__((vector_size(4 * PATCH), aligned(4), may_alias));

#define INLINED static inline __attribute__((always_inline))
#define EACH(n, count) _Pragma("GCC unroll 8") for (size_t n = 0; n < (count); n++)

// The matrices of the three transforms, transposed, for the interpolation points 0, ±1, ±2, ±1/2
// and infinity.
static const Tuple kernel_matrix[WINDOW] = {
	{1, -2.f / 9, -2.f / 9, 1.f / 90, 1.f / 90, 32.f / 45, 32.f / 45, 0},
	{0, -2.f / 9, 2.f / 9, 1.f / 45, -1.f / 45, 16.f / 45, -16.f / 45, 0},
	{0, -2.f / 9, -2.f / 9, 2.f / 45, 2.f / 45, 8.f / 45, 8.f / 45, 1},
};
static const Tuple input_matrix[PATCH] = {
	{1, 0, 0, 0, 0, 0, 0, 0},
	{0, 1, -1, .5, -.5, 2, -2, -1},
	{-5.25, 1, 1, .25, .25, 4, 4, 0},
	{0, -4.25, 4.25, -2.5, 2.5, -2.5, 2.5, 5.25},
	{5.25, -4.25, -4.25, -1.25, -1.25, -5, -5, 0},
	{0, 1, -1, 2, -2, .5, -.5, -5.25},
	{-1, 1, 1, 1, 1, 1, 1, 0},
	{0, 0, 0, 0, 0, 0, 0, 1},
};
static const Tuple output_matrix[PATCH] = {
	{1, 0, 0, 0, 0, 0, 0, 0},
	{1, 1, 1, 1, 1, 1, 0, 0},
	{1, -1, 1, -1, 1, -1, 0, 0},
	{1, 2, 4, 8, 16, 32, 0, 0},
	{1, -2, 4, -8, 16, -32, 0, 0},
	{1, .5, .25, .125, .0625, .03125, 0, 0},
	{1, -.5, .25, -.125, .0625, -.03125, 0, 0},
	{0, 0, 0, 0, 0, 1, 0, 0},
};

// A Store writes one row of a transform's result.
typedef void (*Store)(float *out, const Tuple *row);

static inline void store_tuple(float *out, const Tuple *row) { *(Tuple *)out = *row; }
static inline void store_pixels(float *out, const Tuple *row) { memcpy(out, row, STEP * sizeof(float)); }

#ifdef __x86_64__
// On x86, NNPACK's kernel and input transforms use streaming stores, which bypass the cache. An
// atomic operation must wait for such stores to finish, so they determine how much it costs a pool
// to claim a tile.
AVX2 static inline void stream_tuple(float *out, const Tuple *row) { _mm256_stream_ps(out, *row); }
#endif

// transform multiplies a square of side in_side by the matrix on the right, and by its
// transpose on the left, which gives a square of side out_side. The strides are those of rows.
INLINED void transform(float *out, size_t out_stride, size_t out_side, const float *in, size_t in_stride, size_t in_side,
                       const Tuple *matrix, Store store) {
	Tuple half[PATCH] = {{0}};
	EACH(y, in_side) EACH(x, in_side) half[y] += in[y * in_stride + x] * matrix[x];
	EACH(y, out_side) {
		Tuple row = {0};
		EACH(n, in_side) row += matrix[n][y] * half[n];
		store(out + y * out_stride, &row);
	}
}

// The loop is over output and input channels. It writes [tuple][group][input channel][channel of the group].
INLINED void transform_kernels(const Loop *l, size_t first_output, size_t input, Store store) {
	const size_t outputs = l->range_i, inputs = l->range_j;
	float *out = l->out + (first_output * inputs + input * CHANNEL_GROUP) * PATCH;
	for (size_t n = 0; n < CHANNEL_GROUP; n++) {
		const float *kernel = l->matrix + ((first_output + n) * inputs + input) * WINDOW * WINDOW;
		transform(out + n * PATCH, outputs * inputs * PATCH, PATCH, kernel, WINDOW, WINDOW, kernel_matrix, store);
	}
}

// The loop is over input channels and patches. It writes [tuple][group][input channel][patch of the group].
INLINED void transform_inputs(const Loop *l, size_t input, size_t first_patch, Store store) {
	const size_t inputs = l->range_i, patches = l->range_j, across = l->width / STEP, side = l->width + WINDOW - 1;
	float *out = l->out + (first_patch * inputs + input * PATCH_GROUP) * PATCH;
	for (size_t n = 0; n < PATCH_GROUP; n++) {
		const size_t y = (first_patch + n) / across * STEP, x = (first_patch + n) % across * STEP;
		transform(out + n * PATCH, inputs * patches * PATCH, PATCH, l->in + (input * side + y) * side + x, side, PATCH, input_matrix, store);
	}
}

// The loop is over patches and output channels, for tuple l->from. A tile has every
// patch. It writes [group][patch][channel of the group].
INLINED void multiply_tuples(const Loop *l, size_t first_patch, size_t first_output) {
	const size_t patches = l->range_i, outputs = l->range_j, inputs = l->depth;
	const Tuple *kernels = (const Tuple *)l->matrix + (l->from * outputs + first_output) * inputs;
	for (size_t patch = first_patch; patch < patches; patch += PATCH_GROUP) {
		const Tuple *in = (const Tuple *)l->in + (l->from * patches + patch) * inputs;
		Tuple sums[PATCH_GROUP][CHANNEL_GROUP] = {{{0}}};
		for (size_t input = 0; input < inputs; input++) {
			EACH(c, CHANNEL_GROUP) EACH(p, PATCH_GROUP) sums[p][c] += in[input * PATCH_GROUP + p] * kernels[input * CHANNEL_GROUP + c];
		}
		Tuple *out = (Tuple *)l->out + first_output * patches + patch * CHANNEL_GROUP;
		EACH(p, PATCH_GROUP) EACH(c, CHANNEL_GROUP) out[p * CHANNEL_GROUP + c] = sums[p][c];
	}
}

// The loop is over output channels and patches. It reads the outputs of all eight
// products, which lie one after another.
INLINED void transform_outputs(const Loop *l, size_t first_output, size_t first_patch) {
	const size_t outputs = l->range_i, patches = l->range_j, across = l->width / STEP, side = l->width;
	for (size_t patch = first_patch; patch < first_patch + PATCH_GROUP; patch++) {
		const size_t y = patch / across * STEP, x = patch % across * STEP;
		for (size_t n = 0; n < CHANNEL_GROUP; n++) {
			const float *in = l->in + (first_output * patches + patch * CHANNEL_GROUP + n) * PATCH;
			transform(l->out + ((first_output + n) * side + y) * side + x, side, STEP, in, outputs * patches * PATCH, PATCH, output_matrix, store_pixels);
		}
	}
}

typedef void (*TiledKernel)(const Loop *, size_t i, size_t j, size_t size_i, size_t size_j);

// TILED_KERNEL compiles a step once for each instruction set. The ranges are multiples of the tile
// sizes, so the steps can ignore size_i and size_j.
#define TILED_KERNEL(name, step) \
	static void name(const Loop *l, size_t i, size_t j, size_t size_i, size_t size_j) { (void)size_i, (void)size_j, step; }

TILED_KERNEL(portable_transform_kernels, transform_kernels(l, i, j, store_tuple))
TILED_KERNEL(portable_transform_inputs, transform_inputs(l, i, j, store_tuple))
TILED_KERNEL(portable_multiply_tuples, multiply_tuples(l, i, j))
TILED_KERNEL(portable_transform_outputs, transform_outputs(l, i, j))
#ifdef __x86_64__
AVX2 TILED_KERNEL(avx2_transform_kernels, transform_kernels(l, i, j, stream_tuple))
AVX2 TILED_KERNEL(avx2_transform_inputs, transform_inputs(l, i, j, stream_tuple))
AVX2 TILED_KERNEL(avx2_multiply_tuples, multiply_tuples(l, i, j))
AVX2 TILED_KERNEL(avx2_transform_outputs, transform_outputs(l, i, j))
#endif

static TiledKernel winograd_kernel(const Loop *l) {
	switch (l->shape) {
	case KERNEL_TRANSFORM:
		return FASTEST(transform_kernels);
	case INPUT_TRANSFORM:
		return FASTEST(transform_inputs);
	case TUPLE_PRODUCT:
		return FASTEST(multiply_tuples);
	default:
		return FASTEST(transform_outputs);
	}
}

static inline float larger(float a, float b) { return a > b ? a : b; }

// pool_channel takes the largest of each 2 × 2 pixels. The loop is over images and channels.
static void pool_channel(const Loop *l, size_t image, size_t channel) {
	const size_t side = l->width, plane = image * l->range_j + channel;
	for (size_t y = 0; y < side; y++) {
		const float *upper = l->in + (plane * side + y) * 4 * side, *lower = upper + 2 * side;
		float *out = l->out + (plane * side + y) * side;
		for (size_t x = 0; x < side; x++) {
			out[x] = larger(larger(upper[2 * x], upper[2 * x + 1]), larger(lower[2 * x], lower[2 * x + 1]));
		}
	}
}
