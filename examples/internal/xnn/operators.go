//go:build xnnpack && cgo

package xnn

// #include <xnnpack.h>
import "C"

import (
	"math"

	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

// unbounded turns off the clamp that most operators apply to their output.
var unbounded = C.float(math.Inf(1))

func outputShape(w tensor.Window, in tensor.Shape, channels int) tensor.Shape {
	margin := 2*w.Padding - w.Size
	return tensor.Shape{Batch: in.Batch, Channels: channels, Height: (in.Height+margin)/w.Stride + 1, Width: (in.Width+margin)/w.Stride + 1}
}

// NewConvolution makes a convolution. Its kernel has outputChannels × in.Channels × window.Size ×
// window.Size values.
func NewConvolution(in tensor.Shape, outputChannels int, window tensor.Window, kernel, bias []float32) (*Operator, error) {
	return newGrouped(in, outputChannels, 1, window, kernel, bias)
}

// NewDepthwise makes a depthwise convolution. Its kernel has in.Channels × window.Size ×
// window.Size values.
func NewDepthwise(in tensor.Shape, window tensor.Window, kernel, bias []float32) (*Operator, error) {
	return newGrouped(in, in.Channels, in.Channels, window, kernel, bias)
}

func newGrouped(in tensor.Shape, outputChannels, groups int, w tensor.Window, kernel, bias []float32) (*Operator, error) {
	out := outputShape(w, in, outputChannels)
	filters := tensor.Shape{Batch: outputChannels, Channels: in.Channels / groups, Height: w.Size, Width: w.Size}
	kernel = tensor.ToNHWC(kernel, filters)
	pad, size, stride := C.uint32_t(w.Padding), C.uint32_t(w.Size), C.uint32_t(w.Stride)
	return newOperator(in.Len(), out.Len(),
		func(op *C.xnn_operator_t) C.enum_xnn_status {
			return C.xnn_create_convolution2d_nhwc_f32(pad, pad, pad, pad, size, size, stride, stride, 1, 1,
				C.uint32_t(groups), C.size_t(filters.Channels), C.size_t(out.Channels/groups),
				C.size_t(in.Channels), C.size_t(out.Channels), floats(kernel), floats(bias), -unbounded, unbounded, 0, op)
		},
		func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status {
			return C.xnn_setup_convolution2d_nhwc_f32(op, C.size_t(in.Batch), C.size_t(in.Height), C.size_t(in.Width),
				input, output, pool)
		})
}

// NewMaxPooling makes a max pooling. The window must be at least 2 × 2.
func NewMaxPooling(in tensor.Shape, w tensor.Window) (*Operator, error) {
	out := outputShape(w, in, in.Channels)
	pad, size, stride, channels := C.uint32_t(w.Padding), C.uint32_t(w.Size), C.uint32_t(w.Stride), C.size_t(in.Channels)
	return newOperator(in.Len(), out.Len(),
		func(op *C.xnn_operator_t) C.enum_xnn_status {
			return C.xnn_create_max_pooling2d_nhwc_f32(pad, pad, pad, pad, size, size, stride, stride, 1, 1,
				channels, channels, channels, -unbounded, unbounded, 0, op)
		},
		func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status {
			return C.xnn_setup_max_pooling2d_nhwc_f32(op, C.size_t(in.Batch), C.size_t(in.Height), C.size_t(in.Width),
				input, output, pool)
		})
}

// NewFullyConnected makes a fully connected layer. Its kernel has outputs × inputs values, its
// Input has batch × inputs, and its Output has batch × outputs.
func NewFullyConnected(batch, inputs, outputs int, kernel, bias []float32) (*Operator, error) {
	return newOperator(batch*inputs, batch*outputs,
		func(op *C.xnn_operator_t) C.enum_xnn_status {
			in, out := C.size_t(inputs), C.size_t(outputs)
			return C.xnn_create_fully_connected_nc_f32(in, out, in, out, floats(kernel), floats(bias), -unbounded, unbounded, 0, op)
		},
		func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status {
			return C.xnn_setup_fully_connected_nc_f32(op, C.size_t(batch), input, output, pool)
		})
}

// NewSGEMM multiplies the m × k matrix a by a k × n matrix b, using a fully connected layer whose
// weights are a. XNNPACK packs a once, in this call. Input is bᵀ and Output is (a·b)ᵀ.
func NewSGEMM(m, n, k int, a []float32) (*Operator, error) {
	return NewFullyConnected(n, k, m, a, make([]float32, m))
}

// NewReLU makes a ReLU for the given number of values.
func NewReLU(length int) (*Operator, error) {
	return newOperator(length, length,
		func(op *C.xnn_operator_t) C.enum_xnn_status {
			return C.xnn_create_clamp_nc_f32(1, 1, 1, 0, unbounded, 0, op)
		},
		func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status {
			return C.xnn_setup_clamp_nc_f32(op, C.size_t(length), input, output, pool)
		})
}

// NewSoftmax makes a softmax for batch rows, each of channels values.
func NewSoftmax(batch, channels int) (*Operator, error) {
	return newOperator(batch*channels, batch*channels,
		func(op *C.xnn_operator_t) C.enum_xnn_status {
			row := C.size_t(channels)
			return C.xnn_create_softmax_nc_f32(row, row, row, 0, op)
		},
		func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status {
			return C.xnn_setup_softmax_nc_f32(op, C.size_t(batch), input, output, pool)
		})
}
