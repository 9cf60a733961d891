// Command nnpack runs a small classifier on the Go ports in package operators.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/nnpack/operators"
)

const featureChannels, classes = 32, 10

var (
	imageShape    = operators.Shape{Batch: 1, Channels: 3, Height: 27, Width: 27}
	poolingWindow = operators.Window{Size: 3, Stride: 2}
)

// features is the number of values in the pooled image.
const features = featureChannels * 13 * 13

// model holds the convolution's kernel and bias, and the fully connected layer's weights and
// offsets.
type model struct{ kernel, bias, weights, offsets []float32 }

func main() {
	source := rand.New(rand.NewPCG(1, 1))
	normal := func(n int, deviation float64) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(deviation * source.NormFloat64())
		}
		return values
	}
	m := model{
		kernel: normal(featureChannels*imageShape.Channels*9, 0.2), bias: normal(featureChannels, 0.05),
		weights: normal(classes*features, 0.005), offsets: normal(classes, 0.05),
	}
	image, pool := normal(imageShape.Len(), 0.5), pthreadpool.Default()

	scores, err := m.classify(pool, image)
	serial, serialErr := m.classify(nil, image)
	if err := errors.Join(err, serialErr); err != nil {
		log.Fatal(err)
	}
	if !slices.Equal(scores, serial) {
		log.Fatal("the parallel and serial scores differ")
	}
	best := slices.Max(scores)
	fmt.Printf("class %d has probability %.3f, as in a serial run (%d loops on %d threads)\n",
		slices.Index(scores, best), best, pool.Stats().Loops, pool.Threads())
}

func (m model) classify(pool *pthreadpool.Pool, image []float32) ([]float32, error) {
	convolution, err := operators.NewConvolution(imageShape, featureChannels, 1, m.kernel, m.bias)
	if err != nil {
		return nil, err
	}
	convolved := convolution.OutputShape()
	relu, reluErr := operators.NewReLU(convolved.Len())
	pooling, poolingErr := operators.NewMaxPooling(convolved, poolingWindow)
	dense, denseErr := operators.NewFullyConnected(features, classes, m.weights, m.offsets)
	softmax, softmaxErr := operators.NewSoftmax(1, classes)
	if err := errors.Join(reluErr, poolingErr, denseErr, softmaxErr); err != nil {
		return nil, err
	}

	maps, pooled, scores := make([]float32, convolved.Len()), make([]float32, features), make([]float32, classes)
	return scores, errors.Join(
		convolution.Run(pool, image, maps),
		relu.Run(pool, maps, maps),
		pooling.Run(pool, maps, pooled),
		dense.Run(pool, pooled, scores),
		softmax.Run(pool, scores, scores),
	)
}
