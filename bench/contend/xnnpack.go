//go:build xnnpack && cgo

package contend

/*
#cgo LDFLAGS: -lXNNPACK
#include <math.h>
#include <xnnpack.h>

static xnn_operator_t create_convolution(uint32_t window, uint32_t stride, uint32_t groups, size_t inputs, size_t outputs, const float *weights) {
	xnn_operator_t op = NULL;
	uint32_t padding = window / 2;
	if (xnn_initialize(NULL) == xnn_status_success) {
		xnn_create_convolution2d_nhwc_f32(padding, padding, padding, padding, window, window, stride, stride, 1, 1, groups,
		                                  inputs / groups, outputs / groups, inputs, outputs, weights, NULL, 0, INFINITY, 0, &op);
	}
	return op;
}

// XNNPACK's setup chooses tile sizes for the pool's thread count. Repeating it is cheap.
static int run_convolution(xnn_operator_t op, size_t side, const float *in, float *out, pthreadpool_t pool) {
	int status = xnn_setup_convolution2d_nhwc_f32(op, 1, side, side, in, out, pool);
	return status != xnn_status_success ? status : (int)xnn_run_operator(op, pool);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe" // the handle is a C pointer

	"github.com/pthreadpool/pthreadpool/bench/work"
)

func init() { newXNNPACKOperator = xnnpackOperator }

func xnnpackOperator(k *work.Kernels) (operator, error) {
	window, groups, outputs := 3, k.Depth, k.Depth
	if k.Shape == work.Pointwise {
		window, groups, outputs = 1, 1, k.RangeJ
	}
	op := C.create_convolution(C.uint32_t(window), C.uint32_t(k.Stride), C.uint32_t(groups), C.size_t(k.Depth), C.size_t(outputs), floats(k.Matrix))
	if op == nil {
		return nil, errors.New("XNNPACK could not create a convolution")
	}
	return func(handle unsafe.Pointer) {
		status := C.run_convolution(op, C.size_t(k.Width*k.Stride), floats(k.In), floats(k.Out), C.pthreadpool_t(handle))
		if status != 0 {
			panic(fmt.Sprint("XNNPACK failed with xnn_status ", status))
		}
	}, nil
}
