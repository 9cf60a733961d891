//go:build xnnpack && cgo

package operators

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/xnn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compare checks that a ported operator and XNNPACK's give the same output for the same input. It
// closes XNNPACK's operator.
func compare(t *testing.T, port runFunc, theirs *xnn.Operator, in, out Shape) {
	t.Helper()
	defer theirs.Close()
	input, output := tensor.Random(9, in.Len(), 2), make([]float32, out.Len())
	copy(theirs.Input, tensor.ToNHWC(input, tensor.Shape(in)))
	require.NoError(t, port(nil, input, output))
	require.NoError(t, theirs.Run(nil))
	require.NoError(t, tensor.Compare(tensor.Widen(theirs.Output), tensor.ToNHWC(output, tensor.Shape(out))))
	for _, threads := range []int{2, 7} {
		pool := testpool.New(t, pthreadpool.WithThreads(threads))
		clear(output)
		clear(theirs.Output)
		require.NoError(t, port(pool, input, output))
		require.NoError(t, theirs.Run(pool))
		require.NoError(t, tensor.Compare(tensor.Widen(theirs.Output), tensor.ToNHWC(output, tensor.Shape(out))))
	}
}

// matrix describes a matrix as an image, in such a way that ToNHWC transposes it. Transposing a
// matrix of one row does not move any value.
func matrix(rows, columns int) Shape {
	return Shape{Batch: 1, Channels: rows, Height: 1, Width: columns}
}

func TestImagePortsMatchXNNPACK(t *testing.T) {
	in := Shape{Batch: 2, Channels: 5, Height: 13, Width: 10}
	kernel, bias := tensor.Random(1, 7*5*9, 1), tensor.Random(2, 7, 1)
	for padding := range 2 {
		window := Window{Size: 3, Stride: 1, Padding: padding}
		c := must(NewConvolution(in, 7, padding, kernel, bias))
		compare(t, c.Run, must(xnn.NewConvolution(tensor.Shape(in), 7, tensor.Window(window), kernel, bias)), in, c.OutputShape())

		window.Stride = 2
		d := must(NewDepthwise(in, window, kernel[:5*9], bias[:5]))
		compare(t, d.Run, must(xnn.NewDepthwise(tensor.Shape(in), tensor.Window(window), kernel[:5*9], bias[:5])), in, d.OutputShape())
		p := must(NewMaxPooling(in, window))
		compare(t, p.Run, must(xnn.NewMaxPooling(tensor.Shape(in), tensor.Window(window))), in, p.OutputShape())
	}
}

func TestMatrixPortsMatchXNNPACK(t *testing.T) {
	const m, n, k = 29, 35, 131
	a, bias := tensor.Random(1, m*k, 1), tensor.Random(2, m, 1)
	for _, g := range []*SGEMM{must(NewSGEMM(m, n, k)), must(NewSGEMMWithC(m, n, k))} {
		run := func(pool *pthreadpool.Pool, b, c []float32) error { return g.Run(pool, a, b, c) }
		compare(t, run, must(xnn.NewSGEMM(m, n, k, a)), matrix(k, n), matrix(m, n))
	}
	compare(t, must(NewFullyConnected(k, m, a, bias)).Run, must(xnn.NewFullyConnected(1, k, m, a, bias)), matrix(1, k), matrix(1, m))
	compare(t, must(NewReLU(9001)).Run, must(xnn.NewReLU(9001)), matrix(1, 9001), matrix(1, 9001))
	compare(t, must(NewSoftmax(m, n)).Run, must(xnn.NewSoftmax(m, n)), matrix(1, m*n), matrix(1, m*n))
}
