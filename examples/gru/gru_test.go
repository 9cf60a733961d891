package main

import (
	"math"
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

func TestForwardMatchesFloat64WithoutAllocating(t *testing.T) {
	for _, hidden := range []int{1, 37, 67, 128} {
		w, inputs := randomWeights(hidden), tensor.Random(9, 5*hidden, 2)
		want := reference.GRU(tensor.Widen(inputs), w.Input, w.Recurrent, w.InputBias, w.RecurrentBias)
		testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
			layer, err := NewLayer(hidden, w)
			require.NoError(t, err)
			outputs := make([]float32, len(inputs))
			testpool.AssertNoAllocations(t, pool, func() error { return layer.Forward(pool, inputs, outputs) })
			require.NoError(t, tensor.Compare(want, outputs), "hidden size %d", hidden)
		})
	}
}

func TestForwardIsRightHoweverItIsRun(t *testing.T) {
	const hidden = 67
	w, inputs := randomWeights(hidden), tensor.Random(9, 2*hidden, 2)
	pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 {
		layer, err := NewLayer(hidden, w)
		require.NoError(t, err)
		outputs := make([]float32, len(inputs))
		require.NoError(t, layer.Forward(pool, inputs, outputs))
		return outputs
	})
}

// recorder implements Loops serially, and records the calls that it gets.
type recorder struct{ calls []string }

func (r *recorder) Compute1DTiled(rangeI, _ int, kernel func(i, sizeI int), _ ...pthreadpool.Flags) {
	r.calls = append(r.calls, "loop")
	kernel(0, rangeI)
}

func (r *recorder) Section(body func()) {
	r.calls = append(r.calls, "begin")
	body()
	r.calls = append(r.calls, "end")
}

func TestAPassIsOneSectionWithTwoLoopsAStep(t *testing.T) {
	layer, err := NewLayer(3, randomWeights(3))
	require.NoError(t, err)
	var loops recorder
	require.NoError(t, layer.Forward(&loops, make([]float32, 6), make([]float32, 6)))
	assert.Equal(t, []string{"begin", "loop", "loop", "loop", "loop", "end"}, loops.calls)
}

func TestSigmoidIsAccurate(t *testing.T) {
	inputs := []float32{float32(math.Inf(-1)), -1e30, 1e30, float32(math.Inf(1))}
	for n := -20000; n <= 20000; n++ {
		inputs = append(inputs, float32(n)/499)
	}
	got := slices.Clone(inputs)
	sigmoid(got)
	worst := 0.0
	for i, x := range inputs {
		worst = max(worst, math.Abs(float64(got[i])-1/(1+math.Exp(-float64(x)))))
	}
	assert.Less(t, worst, 2e-7)
}

func TestBadSizesAreErrors(t *testing.T) {
	_, err := NewLayer(0, Weights{})
	require.ErrorContains(t, err, "at least 1")
	_, err = NewLayer(4, randomWeights(3))
	require.ErrorContains(t, err, "Recurrent has 27 values, but must have 48")

	layer, err := NewLayer(4, randomWeights(4))
	require.NoError(t, err)
	var serial *pthreadpool.Pool
	require.ErrorContains(t, layer.Forward(serial, make([]float32, 5), make([]float32, 5)), "multiple of 4")
	require.ErrorContains(t, layer.Forward(serial, make([]float32, 8), make([]float32, 4)), "outputs has 4")
	require.ErrorContains(t, layer.Forward(nil, nil, nil), "loops is nil")
}
