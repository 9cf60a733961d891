//go:build xnnpack && cgo

package contend

/*
#cgo LDFLAGS: -lXNNPACK
#include <math.h>
#include <xnnpack.h>

static xnn_operator_t create_depthwise(uint32_t channels, uint32_t stride, const float *weights) {
	xnn_operator_t op = NULL;
	if (xnn_initialize(NULL) == xnn_status_success) {
		xnn_create_convolution2d_nhwc_f32(1, 1, 1, 1, 3, 3, stride, stride, 1, 1, channels, 1, 1, channels, channels,
		                                  weights, NULL, 0, INFINITY, 0, &op);
	}
	return op;
}

// XNNPACK's setup chooses tile sizes for the pool's thread count. Repeating it is cheap.
static int run_depthwise(xnn_operator_t op, size_t side, const float *in, float *out, pthreadpool_t pool) {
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

func newOperators(kernels []work.Kernels) (operators, error) {
	all := operators{}
	for n := range kernels {
		k := &kernels[n]
		if k.Shape != work.Depthwise {
			continue
		}
		op := C.create_depthwise(C.uint32_t(k.Depth), C.uint32_t(k.Stride), floats(k.Matrix))
		if op == nil {
			return nil, errors.New("XNNPACK could not create a depthwise convolution")
		}
		all[k] = func(handle unsafe.Pointer) {
			status := C.run_depthwise(op, C.size_t(k.Width*k.Stride), floats(k.In), floats(k.Out), C.pthreadpool_t(handle))
			if status != 0 {
				panic(fmt.Sprint("XNNPACK failed with xnn_status ", status))
			}
		}
	}
	return all, nil
}
