//go:build cgo && unix

package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func TestEachStepOfThePortAddsTheBias(t *testing.T) {
	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		checkBias(t, func(data, bias []float32) { addBiasInC(legacyabi.Handle(pool), data, bias, rows, columns) })

		data, steps := make([]float32, 6), float32(2)
		if pool.Engine() == pthreadpool.EngineNative {
			steps++ // only the native engine runs the step that uses Lend
		}
		require.NoError(t, showThePort(pool, data, []float32{0, 0, 0, 0, 0, 1}, 6, 1))
		require.Equal(t, []float32{0, 0, 0, 0, 0, steps}, data)
	})
}

func TestAddBiasMatchesItsOriginal(t *testing.T) {
	input, bias := tensor.Random(1, rows*columns, 1), tensor.Random(2, rows, 1)
	want := slices.Clone(input)
	addBiasInC(nil, want, bias, rows, columns)
	pooltest.CheckAgainst(t, want, 0, func(pool *pthreadpool.Pool, out []float32) {
		copy(out, input) // this kernel works in place
		addBias(pool, out, bias, rows, columns)
	})
}

func TestTheCKernelOnAnyPool(t *testing.T) {
	bias := tensor.Random(2, rows, 1)
	pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 {
		data := make([]float32, rows*columns)
		addBiasInC(legacyabi.Handle(pool), data, bias, rows, columns)
		return data
	})
}

func TestWrappingAPoolOfC(t *testing.T) {
	if err := cpthreadpool.Load(); err != nil {
		t.Skip(err)
	}
	checkBias(t, func(data, bias []float32) { require.NoError(t, addBiasOnThreadsOfC(data, bias, rows, columns)) })
}
