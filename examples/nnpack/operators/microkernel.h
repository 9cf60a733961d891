#ifndef NN_MICROKERNEL_H
#define NN_MICROKERNEL_H

#include <stddef.h>

#define NN_PANEL_COLUMNS 16

// Multiplies a by panel, and writes the product to c. a is rows x depth, and c is rows x columns.
// panel is always depth x NN_PANEL_COLUMNS, even if columns is smaller.
void nn_multiply_panel(const float *a, const float *panel, float *c,
                       size_t rows, size_t columns, size_t depth, size_t c_stride);

#endif
