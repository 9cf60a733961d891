package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/reference"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func TestConvolveMatchesSerialAndFloat64(t *testing.T) {
	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		for _, size := range []int{1, 3, 5} {
			c := randomContext(3, 9, 19, 7, size)
			convolve(pool, c)
			assert.Equal(t, convolveSerially(c), c.output)

			in := tensor.Shape{Batch: 1, Channels: 3, Height: 18 + size, Width: 6 + size}
			window, noBias := tensor.Window{Size: size, Stride: 1}, make([]float32, 9)
			want := reference.Convolution(tensor.Widen(c.input), in, window, c.kernel, noBias)
			require.NoError(t, tensor.Compare(want, c.output))
		}
	})
}

func TestConvolveIsRightHoweverItIsRun(t *testing.T) {
	c := randomContext(3, 9, 19, 7, 3)
	pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 {
		clear(c.output)
		convolve(pool, c)
		return c.output
	})
}
