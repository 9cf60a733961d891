//go:build linux && cgo

package integration

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestAGoLoopInsideACallbackOfAStoredHandle(t *testing.T) {
	pool := testenv.Native(t).New(2)
	c, _ := borrow(t, pool)
	var ran atomic.Int64
	require.NoError(t, c.Compute1D(4, func(int) { pp.LegacyCompute1D(pool, count, &ran, 10) }))
	assert.EqualValues(t, 40, ran.Load())
}

func TestAPoolThatWasLentSurvivesCollection(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	pool, err := pp.New(pp.WithThreads(3), pp.WithEngine(pp.EngineNative))
	require.NoError(t, err)
	c, threads := borrow(t, pool)
	for range 5 {
		runtime.GC()
		time.Sleep(2 * time.Millisecond)
	}
	assert.ElementsMatch(t, threads, testc.ThreadsOf(c))
}

func TestWrapSharesTheOwnersThreads(t *testing.T) {
	testenv.NeedNative(t)
	for _, threads := range []int{1, 2, 4} {
		c, err := cpthreadpool.Create(threads)
		require.NoError(t, err)
		for range 2 { // the owner may wrap it again
			pool, err := pp.Wrap(c.Handle(), pp.WithSpin(time.Microsecond))
			require.NoError(t, err)
			assert.Equal(t, threads, pool.Threads())
			assert.Equal(t, pp.EngineNative, pool.Engine())
			for range 5 {
				assert.ElementsMatch(t, testc.ThreadsOf(c), testenv.WorkerThreads(pool))
			}
			lent, _ := borrow(t, pool)
			assert.Equal(t, c.Handle(), lent.Handle())
			require.NoError(t, pool.Close())
			assert.Len(t, testc.ThreadsOf(c), threads-1)
		}
		c.Destroy()
	}
}

func TestWrapErrors(t *testing.T) {
	testenv.NeedNative(t)
	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer c.Destroy()
	_, err = pp.Wrap(nil)
	require.ErrorContains(t, err, "handle is nil")
	notAPool := legacyabi.Handle(testenv.Native(t).New(2))
	_, err = pp.Wrap(notAPool)
	require.ErrorContains(t, err, "is not a pthreadpool_t")
	require.ErrorContains(t, testenv.PanicOf(func() { cpthreadpool.FromHandle(notAPool) }), "is not a pthreadpool_t")
	for message, option := range map[string]pp.Option{
		"differs from the handle's 2 threads": pp.WithThreads(3),
		"cannot take EngineGo":                pp.WithEngine(pp.EngineGo),
		"thread hooks":                        new(host).option(),
		"belong to the handle's owner":        pp.WithThreadName("x"),
	} {
		_, err := pp.Wrap(c.Handle(), option)
		require.ErrorContains(t, err, message)
	}
}
