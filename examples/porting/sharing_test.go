//go:build cgo && unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/pooltest"
)

func TestSharingThreadsWithC(t *testing.T) {
	if err := cpthreadpool.Load(); err != nil {
		t.Skip(err)
	}
	for _, threads := range []int{1, 2, 7} {
		pool := pooltest.Native(t, threads)
		checkBias(t, func(data, bias []float32) { require.NoError(t, addBiasInC(pool, data, bias, rows, columns)) })
	}
	checkBias(t, func(data, bias []float32) { require.NoError(t, addBiasOnThreadsOfC(data, bias, rows, columns)) })
}
