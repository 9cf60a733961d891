//go:build xnnpack && cgo

package main

/*
#cgo LDFLAGS: -lXNNPACK
#include <xnnpack.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/dropin" // lets XNNPACK run on a handle
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

const featureChannels, classes = 24, 40

// goLoops is the number of layers that are Go kernels.
const goLoops = 2

// network is a classifier whose layers alternate between XNNPACK and Go: a 3 × 3
// convolution, ReLU, 2 × 2 max pooling, a fully connected layer, and softmax.
// Images are in XNNPACK's NHWC order. It serves one run at a time.
type network struct {
	height, width    C.size_t
	kernel, bias     []float32 // of the convolution; kernel is featureChannels × 3 × 3 × the image's channels
	weights, offsets []float32 // of the fully connected layer; weights is classes × len(pooled)

	convolution, pooling, softmax       C.xnn_operator_t
	image, maps, pooled, logits, scores []float32
	pinner                              runtime.Pinner
}

// newNetwork makes a network for images of the given size. The caller must close it.
func newNetwork(channels, height, width int) (*network, error) {
	if min(height, width) < 2 {
		return nil, fmt.Errorf("the pooling does not fit an image of %d × %d", height, width)
	}
	if err := failure("initialization", C.xnn_initialize(nil)); err != nil {
		return nil, err
	}
	features := (height / 2) * (width / 2) * featureChannels
	n := &network{
		height: C.size_t(height), width: C.size_t(width),
		kernel: chirp(featureChannels*9*channels, 0.3), bias: chirp(featureChannels, 0.1),
		weights: chirp(classes*features, 0.01), offsets: chirp(classes, 0.1),
	}

	var convolution, pooling, softmax C.xnn_operator_t
	depth, unbounded := C.size_t(channels), C.float(math.Inf(1))
	err := errors.Join(
		failure("creation", C.xnn_create_convolution2d_nhwc_f32(
			1, 1, 1, 1, 3, 3, 1, 1, 1, 1, // padding, window, stride, dilation
			1, depth, featureChannels, depth, featureChannels, // one group; its input and output channels; the input and output pixel strides
			pointer(n.kernel), pointer(n.bias), -unbounded, unbounded, 0, &convolution)),
		failure("creation", C.xnn_create_max_pooling2d_nhwc_f32(
			0, 0, 0, 0, 2, 2, 2, 2, 1, 1, // padding, window, stride, dilation
			featureChannels, featureChannels, featureChannels, -unbounded, unbounded, 0, &pooling)),
		failure("creation", C.xnn_create_softmax_nc_f32(classes, classes, classes, 0, &softmax)))
	n.convolution, n.pooling, n.softmax = convolution, pooling, softmax
	if err != nil {
		n.close()
		return nil, err
	}
	n.image, n.maps = n.buffer(height*width*channels), n.buffer(height*width*featureChannels)
	n.pooled, n.logits, n.scores = n.buffer(features), n.buffer(classes), n.buffer(classes)
	return n, nil
}

// buffer allocates memory that both XNNPACK and Go kernels use. The memory is pinned because
// XNNPACK keeps pointers to it between calls. It has spare capacity because XNNPACK reads past its
// end.
func (n *network) buffer(length int) []float32 {
	values := make([]float32, length, length+C.XNN_EXTRA_BYTES/4)
	n.pinner.Pin(&values[0])
	return values
}

// run classifies an image. The result is valid until the next run.
func (n *network) run(pool *pthreadpool.Pool, image []float32) ([]float32, error) {
	if n.convolution == nil {
		return nil, errors.New("the network is closed")
	}
	if len(image) != len(n.image) {
		return nil, fmt.Errorf("the image has %d values, but must have %d", len(image), len(n.image))
	}
	copy(n.image, image)

	threads := C.pthreadpool_t(legacyabi.ConcurrentHandle(pool))

	// An operator's setup chooses tile sizes for the pool's thread count. Repeating it for every run is cheap.
	status := C.xnn_setup_convolution2d_nhwc_f32(n.convolution, 1, n.height, n.width, pointer(n.image), pointer(n.maps), threads)
	err := runAfterSetup(status, n.convolution, threads)
	if err != nil {
		return nil, err
	}

	pool.Compute1DTiled(len(n.maps), 4096, func(start, size int) {
		for i := start; i < start+size; i++ {
			n.maps[i] = max(n.maps[i], 0)
		}
	})

	status = C.xnn_setup_max_pooling2d_nhwc_f32(n.pooling, 1, n.height, n.width, pointer(n.maps), pointer(n.pooled), threads)
	err = runAfterSetup(status, n.pooling, threads)
	if err != nil {
		return nil, err
	}

	pool.Compute1D(classes, func(class int) {
		logit := n.offsets[class]
		for i, weight := range n.weights[class*len(n.pooled):][:len(n.pooled)] {
			logit += weight * n.pooled[i]
		}
		n.logits[class] = logit
	})

	status = C.xnn_setup_softmax_nc_f32(n.softmax, 1, pointer(n.logits), pointer(n.scores), threads)
	return n.scores, runAfterSetup(status, n.softmax, threads)
}

// runAfterSetup runs an operator, unless its setup has failed.
func runAfterSetup(setup C.enum_xnn_status, operator C.xnn_operator_t, threads C.pthreadpool_t) error {
	if setup != C.xnn_status_success {
		return failure("setup", setup)
	}
	return failure("run", C.xnn_run_operator(operator, threads))
}

// close frees XNNPACK's operators and unpins the buffers. Calling it again is harmless.
func (n *network) close() {
	for _, operator := range []*C.xnn_operator_t{&n.convolution, &n.pooling, &n.softmax} {
		if *operator != nil {
			C.xnn_delete_operator(*operator)
			*operator = nil
		}
	}
	n.pinner.Unpin()
}

func pointer(values []float32) *C.float { return (*C.float)(unsafe.SliceData(values)) }

// failure turns an XNNPACK status into an error, or into nil if the step succeeded.
func failure(step string, status C.enum_xnn_status) error {
	if status == C.xnn_status_success {
		return nil
	}
	return fmt.Errorf("XNNPACK's %s failed with xnn_status %d", step, status)
}
