#ifndef PORTING_BIAS_H
#define PORTING_BIAS_H

#include <pthreadpool.h>

// Adds bias[row] to each value of a rows x columns matrix.
void add_bias(pthreadpool_t pool, float *data, const float *bias, size_t rows, size_t columns);

#endif
