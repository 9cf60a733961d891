package operators

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

type runFunc = func(pool *pthreadpool.Pool, input, output []float32) error

// check tests an operator on each kind of pool: its results, its checks of buffer sizes, and that
// it allocates nothing. It then has pooltest check the results, and that their bits do not depend on
// how the tiles are run.
func check(t *testing.T, size any, run runFunc, input []float32, want []float64) {
	t.Run(fmt.Sprint(size), func(t *testing.T) {
		testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
			output := slices.Repeat([]float32{float32(math.NaN())}, len(want))
			require.ErrorContains(t, run(pool, input[1:], output), "must have")
			require.ErrorContains(t, run(pool, input, output[1:]), "must have")
			require.NoError(t, run(pool, tensor.Random(99, len(input), 1), output)) // leaves other values in the scratch space
			require.NoError(t, run(pool, input, output))
			require.NoError(t, tensor.Compare(want, output))
			testpool.AssertNoAllocations(t, pool, func() error { return run(pool, input, output) })
		})
		pooltest.CheckAgainst(t, tensor.Narrow(want), 1e-5, func(pool *pthreadpool.Pool, out []float32) {
			require.NoError(t, run(pool, input, out))
		})
		pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 {
			output := make([]float32, len(want))
			require.NoError(t, run(pool, input, output))
			return output
		})
	})
}

// eachForm runs a test with the scalar microkernels, and with the vector ones if there are any.
func eachForm(t *testing.T, test func(t *testing.T)) {
	hasVectors := UseVectors
	defer func() { UseVectors = hasVectors }()
	UseVectors = false
	t.Run("scalar", test)
	if hasVectors {
		UseVectors = true
		t.Run("vector", test)
	}
}

func shape(batch, channels, height, width int) Shape {
	return Shape{Batch: batch, Channels: channels, Height: height, Width: width}
}

func eachSGEMM(t *testing.T, m, n, k int, test func(t *testing.T, g *SGEMM)) {
	for name, build := range map[string]func(m, n, k int) (*SGEMM, error){"Go": NewSGEMM, "C": NewSGEMMWithC} {
		t.Run(name, func(t *testing.T) {
			g, err := build(m, n, k)
			if errors.Is(err, errors.ErrUnsupported) {
				t.Skip(err)
			}
			require.NoError(t, err)
			test(t, g)
		})
	}
}

func TestSGEMM(t *testing.T) { eachForm(t, testSGEMM) }

func testSGEMM(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {24, 16, 8}, {29, 35, 131}, {55, 2, 3}} {
		m, n, k := size[0], size[1], size[2]
		a, b := tensor.Random(1, m*k, 1), tensor.Random(2, k*n, 1)
		eachSGEMM(t, m, n, k, func(t *testing.T, g *SGEMM) {
			run := func(pool *pthreadpool.Pool, b, c []float32) error { return g.Run(pool, a, b, c) }
			check(t, size, run, b, reference.MatMul(a, b, m, n, k))
		})
	}
}

func TestSGEMMFlushesDenormals(t *testing.T) {
	if !slices.Contains([]string{"amd64", "arm64", "arm"}, runtime.GOARCH) {
		t.Skip("only amd64 and Arm flush in both Go and C; 386 compiles C for the x87")
	}
	const size = 50
	tiny := slices.Repeat([]float32{1e-21}, size*size) // the product of two of these is denormal
	eachSGEMM(t, size, size, size, func(t *testing.T, g *SGEMM) {
		testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
			c := slices.Clone(tiny)
			require.NoError(t, g.Run(pool, tiny, tiny, c))
			assert.Zero(t, slices.Max(c))
		})
	})
}

func TestBatchedMatMul(t *testing.T) {
	const batch, m, n, k = 3, 13, 35, 7
	a, b, transposed := tensor.Random(1, batch*m*k, 1), tensor.Random(2, batch*k*n, 1), make([]float32, batch*n*k)
	tensor.Transpose(transposed, b, k, n)
	var want []float64
	for item := range batch {
		want = append(want, reference.MatMul(a[item*m*k:], b[item*k*n:], m, n, k)...)
	}
	p, err := NewBatchedMatMul(batch, m, n, k)
	require.NoError(t, err)
	check(t, batch, func(pool *pthreadpool.Pool, a, c []float32) error { return p.Run(pool, a, transposed, c) }, a, want)
}

func TestConvolution(t *testing.T) {
	for _, test := range []struct {
		in               Shape
		outputs, padding int
	}{
		{shape(1, 1, 3, 3), 1, 0}, {shape(1, 1, 1, 1), 2, 1}, {shape(2, 5, 13, 13), 7, 1},
		{shape(1, 67, 4, 5), 5, 0}, {shape(1, 2, 15, 18), 4, 2},
	} {
		in, window := test.in, Window{Size: 3, Stride: 1, Padding: test.padding}
		kernel, bias := tensor.Random(1, test.outputs*in.Channels*9, 1), tensor.Random(2, test.outputs, 1)
		c, err := NewConvolution(in, test.outputs, test.padding, kernel, bias)
		require.NoError(t, err)
		input := tensor.Random(3, in.Len(), 1)
		check(t, test, c.Run, input, reference.Convolution(tensor.Widen(input), tensor.Shape(in), tensor.Window(window), kernel, bias))
	}
}

func TestPoolingAndDepthwise(t *testing.T) { eachForm(t, testPoolingAndDepthwise) }

func testPoolingAndDepthwise(t *testing.T) {
	in := shape(2, 3, 11, 35)
	input := tensor.Random(1, in.Len(), 1)
	for _, window := range []Window{{Size: 2, Stride: 2}, {Size: 3, Stride: 1, Padding: 1}, {Size: 5, Stride: 3, Padding: 4}} {
		p, err := NewMaxPooling(in, window)
		require.NoError(t, err)
		check(t, fmt.Sprint("pooling", window), p.Run, input, reference.MaxPooling(tensor.Widen(input), tensor.Shape(in), tensor.Window(window)))

		kernel, bias := tensor.Random(2, in.Channels*window.Size*window.Size, 1), tensor.Random(3, in.Channels, 1)
		d, err := NewDepthwise(in, window, kernel, bias)
		require.NoError(t, err)
		check(t, fmt.Sprint("depthwise", window), d.Run, input, reference.Depthwise(tensor.Widen(input), tensor.Shape(in), tensor.Window(window), kernel, bias))
	}
}

func TestFullyConnected(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {64, 32}, {37, 51}} {
		input, kernel, bias := tensor.Random(1, size[0], 1), tensor.Random(2, size[0]*size[1], 1), tensor.Random(3, size[1], 1)
		f, err := NewFullyConnected(size[0], size[1], kernel, bias)
		require.NoError(t, err)
		check(t, size, f.Run, input, reference.FullyConnected(tensor.Widen(input), kernel, bias))
	}
}

func TestReLU(t *testing.T) { eachForm(t, testReLU) }

func testReLU(t *testing.T) {
	input := tensor.Random(1, 2*reluTile+43, 1)
	r, err := NewReLU(len(input))
	require.NoError(t, err)
	check(t, len(input), r.Run, input, reference.ReLU(tensor.Widen(input)))
}

func TestSoftmax(t *testing.T) { eachForm(t, testSoftmax) }

func testSoftmax(t *testing.T) {
	for _, channels := range []int{3, 16, 21} {
		s, err := NewSoftmax(37, channels)
		require.NoError(t, err)
		for _, scale := range []float32{3, 5000} {
			input := tensor.Random(1, 37*channels, scale)
			check(t, fmt.Sprint(channels, scale), s.Run, input, reference.Softmax(tensor.Widen(input), channels))
		}
	}
}

func TestAlignedStartsOnACacheLine(t *testing.T) {
	for n := 1; n < 300; n++ {
		values := aligned(n)
		require.Len(t, values, n)
		require.Zero(t, reflect.ValueOf(values).Pointer()%64)
	}
}

func TestWindowOutput(t *testing.T) {
	out, err := Window{Size: 3, Stride: 2, Padding: 1}.Output(Shape{2, 3, 7, 10}, 5)
	require.NoError(t, err)
	assert.Equal(t, Shape{2, 5, 4, 5}, out)
}

func errorOf[T any](_ T, err error) error { return err }

func TestConstructorsRejectBadSizes(t *testing.T) {
	in, nine, one := shape(1, 1, 4, 4), make([]float32, 9), make([]float32, 1)
	for message, err := range map[string]error{
		"[1 0 3], but each must be at least 1": errorOf(NewSGEMM(0, 2, 3)),
		"more than":                            errorOf(NewBatchedMatMul(2, math.MaxInt, 2, 2)),
		"the padding is 3":                     errorOf(NewConvolution(in, 1, 3, nine, one)),
		"kernel has 9 values":                  errorOf(NewConvolution(in, 2, 1, nine, one)),
		"the output has":                       errorOf(NewConvolution(in, -1, 1, nine, one)),
		"bias has 1 values":                    errorOf(NewFullyConnected(3, 3, nine, one)),
		"does not fit":                         errorOf(NewMaxPooling(in, Window{Size: 5, Stride: 1})),
		"the stride is 0":                      errorOf(NewMaxPooling(in, Window{Size: 2})),
		"must have 4":                          errorOf(NewDepthwise(in, Window{Size: 2, Stride: 1}, nine, one)),
		"[-1]":                                 errorOf(NewReLU(-1)),
		"[2 0]":                                errorOf(NewSoftmax(2, 0)),
	} {
		assert.ErrorContains(t, err, message)
	}
}
