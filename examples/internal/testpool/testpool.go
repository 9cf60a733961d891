// Package testpool runs the examples' tests on several kinds of pool.
package testpool

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// New starts a pool that is closed when the test ends.
func New(t *testing.T, options ...pthreadpool.Option) *pthreadpool.Pool {
	t.Helper()
	pool, err := pthreadpool.New(options...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	return pool
}

// Each runs test on a nil pool, on pools of 2 and 7 threads, and on a pool of the Go engine.
func Each(t *testing.T, test func(t *testing.T, pool *pthreadpool.Pool)) {
	t.Run("nil", func(t *testing.T) { test(t, nil) })
	t.Run("2", func(t *testing.T) { test(t, New(t, pthreadpool.WithThreads(2))) })
	t.Run("7", func(t *testing.T) { test(t, New(t, pthreadpool.WithThreads(7))) })
	t.Run("3 goroutines", func(t *testing.T) {
		test(t, New(t, pthreadpool.WithThreads(3), pthreadpool.WithEngine(pthreadpool.EngineGo)))
	})
}

// AssertNoAllocations fails the test if run, whose loops use pool, allocates or returns an error.
func AssertNoAllocations(t *testing.T, pool *pthreadpool.Pool, run func() error) {
	t.Helper()
	testenv.AssertNoAllocations(t, pool, func() {
		if err := run(); err != nil {
			t.Fatal(err)
		}
	})
}
