//go:build nnpack && cgo

package contend

/*
#include <nnpack.h>
#include <stdlib.h>

struct convolution {
	enum nnp_convolution_algorithm algorithm;
	enum nnp_convolution_transform_strategy strategy;
	size_t inputs, outputs, side, window, stride;
	const float *in, *kernel, *bias;
	float *out;
	void *workspace;
	size_t workspace_size;
};

// With no workspace, NNPACK only says how large one must be.
static enum nnp_status convolve(struct convolution *c, pthreadpool_t pool) {
	size_t padding = c->window / 2;
	return nnp_convolution_inference(c->algorithm, c->strategy, c->inputs, c->outputs, (struct nnp_size){c->side, c->side},
		(struct nnp_padding){padding, padding, padding, padding}, (struct nnp_size){c->window, c->window},
		(struct nnp_size){c->stride, c->stride}, c->in, c->kernel, c->bias, c->out, c->workspace, &c->workspace_size,
		nnp_activation_relu, NULL, pool, NULL);
}

static enum nnp_status allocate_workspace(struct convolution *c) {
	c->workspace = NULL;
	enum nnp_status status = convolve(c, NULL);
	c->workspace = aligned_alloc(64, c->workspace_size / 64 * 64 + 64);
	return status;
}

// The transformed kernel is what NNPACK leaves in the workspace.
static enum nnp_status precompute(struct convolution *c) {
	if (c->window == 1) { // the algorithm that NNPACK would choose has nothing to precompute
		c->algorithm = nnp_convolution_algorithm_implicit_gemm;
	}
	c->strategy = nnp_convolution_transform_strategy_precompute;
	enum nnp_status status = allocate_workspace(c);
	status = status != nnp_status_success ? status : convolve(c, NULL);
	c->kernel = c->workspace;
	c->strategy = nnp_convolution_transform_strategy_reuse;
	return status;
}

static enum nnp_status pool_maximums(size_t channels, size_t side, const float *in, float *out, pthreadpool_t pool) {
	struct nnp_size window = {2, 2};
	return nnp_max_pooling_output(1, channels, (struct nnp_size){side, side}, (struct nnp_padding){0}, window, window, in, out, pool);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe" // the handle is a C pointer

	"github.com/pthreadpool/pthreadpool/bench/work"
)

func init() { newNNPACKOperator = nnpackOperator }

func nnpackOperator(k *work.Kernels) (operator, error) {
	err := nnpackError(C.nnp_initialize())
	in, out, outputs := floats(k.In), floats(k.Out), C.size_t(k.RangeJ)
	var run func(C.pthreadpool_t) C.enum_nnp_status
	switch k.Shape {
	case work.NNPACKConvolution:
		c := &C.struct_convolution{
			strategy: C.nnp_convolution_transform_strategy_compute, inputs: C.size_t(k.Depth), outputs: outputs,
			side: C.size_t(k.RangeI), window: C.size_t(k.Window), stride: C.size_t(k.Stride),
			in: in, kernel: floats(k.Matrix), bias: floats(k.Matrix[k.Window*k.Window*k.Depth*k.RangeJ:]), out: out,
		}
		if k.Precomputed {
			err = errors.Join(err, nnpackError(C.precompute(c)))
		}
		err = errors.Join(err, nnpackError(C.allocate_workspace(c)))
		run = func(pool C.pthreadpool_t) C.enum_nnp_status { return C.convolve(c, pool) }
	case work.NNPACKFullyConnected:
		run = func(pool C.pthreadpool_t) C.enum_nnp_status {
			return C.nnp_fully_connected_inference(C.size_t(k.Depth), outputs, in, floats(k.Matrix), out, pool)
		}
	case work.NNPACKPooling:
		run = func(pool C.pthreadpool_t) C.enum_nnp_status {
			return C.pool_maximums(outputs, C.size_t(k.RangeI), in, out, pool)
		}
	case work.NNPACKSoftmax:
		run = func(pool C.pthreadpool_t) C.enum_nnp_status {
			return C.nnp_softmax_output(C.size_t(k.RangeI), outputs, in, out, pool)
		}
	case work.NNPACKProduct:
		run = func(pool C.pthreadpool_t) C.enum_nnp_status {
			return C.nnp_fully_connected_output(C.size_t(k.RangeI), C.size_t(k.Depth), outputs, in, floats(k.Matrix), out, pool, nil)
		}
	case work.NNPACKReLU:
		run = func(pool C.pthreadpool_t) C.enum_nnp_status {
			return C.nnp_relu_output(1, C.size_t(len(k.Out)), in, out, 0, pool)
		}
	}
	return func(handle unsafe.Pointer) { check(nnpackError(run(C.pthreadpool_t(handle)))) }, err
}

func nnpackError(status C.enum_nnp_status) error {
	if status != C.nnp_status_success {
		return fmt.Errorf("NNPACK failed with nnp_status %d", status)
	}
	return nil
}
