package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
)

func TestClassifierMatchesFloat64(t *testing.T) {
	m := model{
		kernel: tensor.Random(1, featureChannels*imageShape.Channels*9, 0.3), bias: tensor.Random(2, featureChannels, 0.1),
		weights: tensor.Random(3, classes*features, 0.01), offsets: tensor.Random(4, classes, 0.1),
	}
	image, in := tensor.Random(5, imageShape.Len(), 1), tensor.Shape(imageShape)
	want := reference.Convolution(tensor.Widen(image), in, tensor.Window{Size: 3, Stride: 1, Padding: 1}, m.kernel, m.bias)
	in.Channels = featureChannels
	want = reference.MaxPooling(reference.ReLU(want), in, tensor.Window(poolingWindow))
	want = reference.Softmax(reference.FullyConnected(want, m.weights, m.offsets), classes)

	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		scores, err := m.classify(pool, image)
		require.NoError(t, err)
		require.NoError(t, tensor.Compare(want, scores))
	})
}
