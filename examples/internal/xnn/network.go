//go:build xnnpack && cgo

package xnn

import (
	"cmp"
	"errors"
	"unsafe" // for the pool's handle

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/nn"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

const featureChannels, classes = 24, 40

var (
	convolutionWindow = tensor.Window{Size: 3, Stride: 1, Padding: 1}
	poolingWindow     = tensor.Window{Size: 2, Stride: 2}
)

// Network is a classifier with random weights whose layers alternate between
// XNNPACK and Go: convolution, ReLU, pooling, fully connected, softmax.
type Network struct {
	in, convolved, pooled          tensor.Shape
	kernel, bias, weights, offsets []float32

	convolution, pooling, softmax *Operator
	relu                          *nn.ReLU
	dense                         *nn.FullyConnected
}

// NewNetwork takes the size of one image. Close the result.
func NewNetwork(channels, height, width int) (*Network, error) {
	n := &Network{in: tensor.Shape{Batch: 1, Channels: channels, Height: height, Width: width}}
	var err error
	if n.convolved, err = convolutionWindow.Output(n.in, featureChannels); err != nil {
		return nil, err
	}
	if n.pooled, err = poolingWindow.Output(n.convolved, featureChannels); err != nil {
		return nil, err
	}
	n.kernel, n.bias = tensor.Random(1, featureChannels*channels*9, 0.3), tensor.Random(2, featureChannels, 0.1)
	n.weights, n.offsets = tensor.Random(3, classes*n.pooled.Len(), 0.01), tensor.Random(4, classes, 0.1)

	var errs [5]error
	n.convolution, errs[0] = NewConvolution(n.in, featureChannels, convolutionWindow, n.kernel, n.bias)
	n.relu, errs[1] = nn.NewReLU(n.convolved.Len())
	n.pooling, errs[2] = NewMaxPooling(n.convolved, poolingWindow)
	n.dense, errs[3] = nn.NewFullyConnected(n.pooled.Len(), classes, n.weights, n.offsets)
	n.softmax, errs[4] = NewSoftmax(1, classes)
	if err := errors.Join(errs[:]...); err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Run classifies an NCHW image. The result is valid until the next Run or Close.
func (n *Network) Run(pool *pthreadpool.Pool, image []float32) ([]float32, error) {
	if err := tensor.CheckLen("image", image, len(n.convolution.Input)); err != nil {
		return nil, err
	}
	tensor.Transpose(n.convolution.Input, image, n.in.Channels, n.in.Pixels())
	// The Go kernels work directly on XNNPACK's buffers.
	for _, layer := range []func() error{
		func() error { return runLent(pool, n.convolution) },
		func() error { return n.relu.Run(pool, n.convolution.Output, n.pooling.Input) },
		func() error { return runLent(pool, n.pooling) },
		func() error { return n.dense.Run(pool, n.pooling.Output, n.softmax.Input) },
		func() error { return runLent(pool, n.softmax) },
	} {
		if err := layer(); err != nil {
			return nil, err
		}
	}
	return n.softmax.Output, nil
}

func runLent(pool *pthreadpool.Pool, o *Operator) error {
	var runErr error
	lendErr := pool.Lend(func(handle unsafe.Pointer) { runErr = o.Run(handle) })
	return cmp.Or(lendErr, runErr)
}

// Reference is what Run should return for an image, in float64.
func (n *Network) Reference(image []float32) []float64 {
	values := reference.Convolution(tensor.Widen(image), n.in, convolutionWindow, n.kernel, n.bias)
	values = reference.MaxPooling(reference.ReLU(values), n.convolved, poolingWindow)
	values = reference.FullyConnected(ToNHWC(values, n.pooled), n.weights, n.offsets)
	return reference.Softmax(values, classes)
}

// Close frees XNNPACK's operators.
func (n *Network) Close() {
	n.convolution.Close()
	n.pooling.Close()
	n.softmax.Close()
}
