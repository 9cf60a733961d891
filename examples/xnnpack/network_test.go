//go:build xnnpack && cgo

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
)

// referenceScores is what run should return for an image in NCHW order.
func referenceScores(n *network, image []float32, in tensor.Shape) []float64 {
	kernel := make([]float32, len(n.kernel))
	tensor.Transpose(kernel, n.kernel, 9, in.Channels)
	convolved := tensor.Shape{Batch: 1, Channels: featureChannels, Height: in.Height, Width: in.Width}
	pooled := tensor.Shape{Batch: 1, Channels: featureChannels, Height: in.Height / 2, Width: in.Width / 2}

	values := reference.Convolution(tensor.Widen(image), in, tensor.Window{Size: 3, Stride: 1, Padding: 1}, kernel, n.bias)
	values = reference.MaxPooling(reference.ReLU(values), convolved, tensor.Window{Size: 2, Stride: 2})
	values = reference.FullyConnected(tensor.ToNHWC(values, pooled), n.weights, n.offsets)
	return reference.Softmax(values, classes)
}

func TestNetworkMatchesFloat64(t *testing.T) {
	in := tensor.Shape{Batch: 1, Channels: 3, Height: 15, Width: 19}
	n, err := newNetwork(in.Channels, in.Height, in.Width)
	require.NoError(t, err)
	defer n.close()
	seed := uint64(0)
	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		seed++
		image := tensor.Random(seed, in.Len(), 1)
		scores, err := n.run(pool, tensor.ToNHWC(image, in))
		require.NoError(t, err)
		require.NoError(t, tensor.Compare(referenceScores(n, image, in), scores))
	})
}

func TestThePoolRunsXNNPACKsLoops(t *testing.T) {
	pool := testpool.New(t, pthreadpool.WithThreads(2))
	n, err := newNetwork(3, 32, 32)
	require.NoError(t, err)
	defer n.close()
	_, err = n.run(pool, make([]float32, 3*32*32))
	require.NoError(t, err)
	require.EqualValues(t, goLoops+3, pool.Stats().Loops)
}

func TestMisuseIsAnError(t *testing.T) {
	_, err := newNetwork(3, 1, 1)
	require.ErrorContains(t, err, "does not fit")
	_, err = newNetwork(0, 2, 2)
	require.ErrorContains(t, err, "creation failed")

	pool := testpool.New(t)
	n, err := newNetwork(2, 2, 2)
	require.NoError(t, err)
	_, err = n.run(pool, make([]float32, 7))
	require.ErrorContains(t, err, "must have 8")
	n.close()
	n.close()
	_, err = n.run(pool, make([]float32, 8))
	require.ErrorContains(t, err, "closed")
}
