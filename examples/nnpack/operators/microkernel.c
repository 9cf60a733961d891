//go:build cgo

#include "microkernel.h"

#include <string.h>

// The microkernel keeps twelve sums: two vectors for each of six rows. Together with the operands,
// they fill the sixteen registers of AVX2.
enum { ROWS = 6, LANES = NN_PANEL_COLUMNS / 2 };

// On a CPU with narrower vectors, the compiler splits each of these vectors into several.
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

// This is inlined so that each caller compiles it for its own instruction set.
static inline __attribute__((always_inline)) void
multiply(const float *a, const float *panel, float *c, size_t rows, size_t columns, size_t depth, size_t c_stride) {
  for (size_t first = 0; first < rows; first += ROWS) {
    const float *a_row[ROWS];
    lanes left[ROWS], right[ROWS];
#pragma GCC unroll 6
    for (size_t r = 0; r < ROWS; r++) {
      // Rows past the end of a repeat its last row, and their results are not stored.
      a_row[r] = a + (first + r < rows ? first + r : rows - 1) * depth;
      left[r] = right[r] = (lanes){0};
    }
    for (size_t k = 0; k < depth; k++) {
      const lanes *b = (const lanes *)(panel + k * NN_PANEL_COLUMNS);
#pragma GCC unroll 6
      for (size_t r = 0; r < ROWS; r++) {
        left[r] += b[0] * a_row[r][k];
        right[r] += b[1] * a_row[r][k];
      }
    }
    lanes block[ROWS][2];
#pragma GCC unroll 6
    for (size_t r = 0; r < ROWS; r++) {
      block[r][0] = left[r];
      block[r][1] = right[r];
    }
    for (size_t r = 0; r < ROWS && first + r < rows; r++) {
      memcpy(c + (first + r) * c_stride, block[r], columns * sizeof(float));
    }
  }
}

// On Windows, GCC does not align the stack for spilled AVX registers.
#if defined(__x86_64__) && !defined(_WIN32)
#define HAS_AVX2_VARIANT
__attribute__((target("avx2,fma"))) static void
multiply_avx2(const float *a, const float *panel, float *c, size_t rows, size_t columns, size_t depth, size_t c_stride) {
  multiply(a, panel, c, rows, columns, depth, c_stride);
}
#endif

void nn_multiply_panel(const float *a, const float *panel, float *c,
                       size_t rows, size_t columns, size_t depth, size_t c_stride) {
#ifdef HAS_AVX2_VARIANT
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    multiply_avx2(a, panel, c, rows, columns, depth, c_stride);
    return;
  }
#endif
  multiply(a, panel, c, rows, columns, depth, c_stride);
}
