// Command nnpack runs a small classifier made of operators in NNPACK's loop
// shapes, and checks it against float64.
package main

import (
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/nn"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

const channels, classes = 32, 10

func main() {
	pool := pthreadpool.Default()
	scores, err := classify(pool)
	if err != nil {
		log.Fatal(err)
	}
	best := slices.Max(scores)
	fmt.Printf("class %d has probability %.3f, which matches float64 (%d loops on %d threads)\n",
		slices.Index(scores, best), best, pool.Stats().Loops, pool.Threads())
}

func classify(pool *pthreadpool.Pool) ([]float32, error) {
	in := tensor.Shape{Batch: 1, Channels: 3, Height: 27, Width: 27}
	kernel, bias := tensor.Random(1, channels*in.Channels*9, 0.3), tensor.Random(2, channels, 0.1)
	convolution, err := nn.NewConvolution(in, channels, 1, kernel, bias)
	if err != nil {
		return nil, err
	}
	convolved, window := convolution.OutputShape(), tensor.Window{Size: 3, Stride: 2}
	pooling, err := nn.NewMaxPooling(convolved, window)
	if err != nil {
		return nil, err
	}
	features := pooling.OutputShape().Len()
	weights, offsets := tensor.Random(3, classes*features, 0.01), tensor.Random(4, classes, 0.1)
	relu, reluErr := nn.NewReLU(convolved.Len())
	dense, denseErr := nn.NewFullyConnected(features, classes, weights, offsets)
	softmax, softmaxErr := nn.NewSoftmax(1, classes)
	if err := errors.Join(reluErr, denseErr, softmaxErr); err != nil {
		return nil, err
	}

	image := tensor.Random(5, in.Len(), 1)
	maps, pooled, scores := tensor.Aligned(convolved.Len()), tensor.Aligned(features), tensor.Aligned(classes)
	if err := errors.Join(
		convolution.Run(pool, image, maps),
		relu.Run(pool, maps, maps),
		pooling.Run(pool, maps, pooled),
		dense.Run(pool, pooled, scores),
		softmax.Run(pool, scores, scores),
	); err != nil {
		return nil, err
	}

	want := reference.Convolution(tensor.Widen(image), in, tensor.Window{Size: 3, Stride: 1, Padding: 1}, kernel, bias)
	want = reference.MaxPooling(reference.ReLU(want), convolved, window)
	want = reference.Softmax(reference.FullyConnected(want, weights, offsets), classes)
	return scores, tensor.Compare(want, scores)
}
