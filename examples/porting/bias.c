//go:build cgo && unix

#include "bias.h"

struct bias_context {
  float *data;
  const float *bias;
  size_t columns;
};

static void bias_tile(void *argument,
    size_t row, size_t column,
    size_t rows, size_t columns) {
  const struct bias_context *c = argument;
  for (size_t i = row; i < row + rows; i++) {
    float *out = c->data + i * c->columns + column;
    for (size_t j = 0; j < columns; j++) {
      out[j] += c->bias[i];
    }
  }
}

void add_bias(pthreadpool_t pool, float *data,
    const float *bias, size_t rows, size_t columns) {
  struct bias_context c = {data, bias, columns};
  pthreadpool_compute_2d_tiled(pool,
      bias_tile, &c, rows, columns, 4, 1024);
}
