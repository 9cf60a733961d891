#ifndef NN_MICROKERNEL_H
#define NN_MICROKERNEL_H

#include <stddef.h>

#define NN_PANEL_COLUMNS 16

// Sets c, rows x columns, to a times panel. a is rows x depth, and panel is
// depth x NN_PANEL_COLUMNS however few of its columns count.
void nn_multiply_panel(const float *a, const float *panel, float *c,
                       size_t rows, size_t columns, size_t depth, size_t c_stride);

#endif
