//go:build xnnpack && cgo

package xnn

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/nn"
	"github.com/pthreadpool/pthreadpool/examples/internal/pooltest"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

func nativePool(t *testing.T, threads int) *pthreadpool.Pool {
	return pooltest.New(t, pthreadpool.WithThreads(threads), pthreadpool.WithEngine(pthreadpool.EngineNative))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNetworkMatchesFloat64(t *testing.T) {
	network := must(NewNetwork(3, 15, 19))
	defer network.Close()
	for _, threads := range []int{1, 2, 7} {
		pool, image := nativePool(t, threads), tensor.Random(uint64(threads), 3*15*19, 1)
		scores, err := network.Run(pool, image)
		require.NoError(t, err)
		require.NoError(t, tensor.Compare(network.Reference(image), scores))
	}
}

type runFunc = func(pool *pthreadpool.Pool, input, output []float32) error

// compare runs a port and XNNPACK's operator, which it closes, on one input.
func compare(t *testing.T, port runFunc, theirs *Operator, in, out tensor.Shape) {
	t.Helper()
	defer theirs.Close()
	input, output := tensor.Random(9, in.Len(), 2), make([]float32, out.Len())
	copy(theirs.Input, ToNHWC(input, in))
	require.NoError(t, port(nil, input, output))
	require.NoError(t, theirs.Run(nil))
	require.NoError(t, tensor.Compare(tensor.Widen(theirs.Output), ToNHWC(output, out)))
	for _, threads := range []int{2, 7} {
		pool := nativePool(t, threads)
		clear(output)
		clear(theirs.Output)
		require.NoError(t, port(pool, input, output))
		require.NoError(t, runLent(pool, theirs))
		require.NoError(t, tensor.Compare(tensor.Widen(theirs.Output), ToNHWC(output, out)))
	}
}

// matrix is a shape that ToNHWC transposes. With one row it changes nothing.
func matrix(rows, columns int) tensor.Shape {
	return tensor.Shape{Batch: 1, Channels: rows, Height: 1, Width: columns}
}

func TestImagePortsMatchXNNPACK(t *testing.T) {
	in := tensor.Shape{Batch: 2, Channels: 5, Height: 13, Width: 10}
	kernel, bias := tensor.Random(1, 7*5*9, 1), tensor.Random(2, 7, 1)
	for padding := range 2 {
		window := tensor.Window{Size: 3, Stride: 1, Padding: padding}
		c := must(nn.NewConvolution(in, 7, padding, kernel, bias))
		compare(t, c.Run, must(NewConvolution(in, 7, window, kernel, bias)), in, c.OutputShape())

		window.Stride = 2
		d := must(nn.NewDepthwise(in, window, kernel[:5*9], bias[:5]))
		compare(t, d.Run, must(NewDepthwise(in, window, kernel[:5*9], bias[:5])), in, d.OutputShape())
		p := must(nn.NewMaxPooling(in, window))
		compare(t, p.Run, must(NewMaxPooling(in, window)), in, p.OutputShape())
	}
}

func TestMatrixPortsMatchXNNPACK(t *testing.T) {
	const m, n, k = 29, 35, 131
	a, bias := tensor.Random(1, m*k, 1), tensor.Random(2, m, 1)
	for _, g := range []*nn.SGEMM{must(nn.NewSGEMM(m, n, k)), must(nn.NewVectorSGEMM(m, n, k))} {
		run := func(pool *pthreadpool.Pool, b, c []float32) error { return g.Run(pool, a, b, c) }
		compare(t, run, must(NewSGEMM(m, n, k, a)), matrix(k, n), matrix(m, n))
	}
	compare(t, must(nn.NewFullyConnected(k, m, a, bias)).Run, must(NewFullyConnected(1, k, m, a, bias)), matrix(1, k), matrix(1, m))
	compare(t, must(nn.NewReLU(9001)).Run, must(NewReLU(9001)), matrix(1, 9001), matrix(1, 9001))
	compare(t, must(nn.NewSoftmax(m, n)).Run, must(NewSoftmax(m, n)), matrix(1, m*n), matrix(1, m*n))
}

func TestMisuseIsAnError(t *testing.T) {
	_, err := NewSGEMM(2, 3, 4, make([]float32, 7))
	require.ErrorContains(t, err, "must have 8")
	_, err = NewNetwork(3, 1, 1)
	require.ErrorContains(t, err, "does not fit")
	_, err = NewMaxPooling(matrix(2, 2), tensor.Window{Size: 1, Stride: 1})
	require.ErrorContains(t, err, "creation failed")

	relu := must(NewReLU(1))
	relu.Close()
	relu.Close()
	require.ErrorContains(t, relu.Run(nil), "closed")
}
