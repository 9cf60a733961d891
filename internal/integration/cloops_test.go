//go:build linux && cgo

package integration

import (
	"context"
	"runtime/pprof"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// foreignLoop runs a C loop of two tiles that call Go, as another C library's loop would. Unlike
// cpthreadpool's loops, it does not mark its tiles as kernels, and does not recover their panics.
func foreignLoop(handle unsafe.Pointer, tile func(i int)) {
	binding.RunGoLoop(loader.Parallelize1D, handle, func(n binding.Numbers) { tile(n[0]) }, binding.Numbers{2}, 0)
}

func TestACLoopDoesNotCallGoOnItsCaller(t *testing.T) {
	pool := testenv.Native(t).New(2)
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) { assert.Equal(t, 50, testc.Count(handle, 50)) }))
}

func TestALentPoolKeepsNoLabelsOfItsFirstLender(t *testing.T) {
	pool := testenv.Native(t).New(2)
	pprof.Do(t.Context(), pprof.Labels("request", "lender"), func(context.Context) { borrow(t, pool) })
	awaitNoLabels(t)
}

func TestTheEndOfALendDoesNotWaitForTheCLoopThatItIsInside(t *testing.T) {
	pool := testenv.Native(t).New(2)
	c, _ := borrow(t, pool)
	lendInEachTile := func(unsafe.Pointer) {
		both := &latch{t: t, size: 2}
		foreignLoop(c.Handle(), func(i int) {
			both.arriveAndWait(i)
			assert.NoError(t, pool.Lend(doNothing))
		})
	}
	lendInEachTile(nil)
	require.NoError(t, pool.Lend(lendInEachTile))
}

func TestStatsLeaveOutTheTimeInCLoops(t *testing.T) {
	pool := testenv.Native(t).New(2)
	awake := func() time.Duration { stats := pool.Stats(); return stats.Busy + stats.Spinning }
	both := &latch{t: t, size: 2}
	measured := &latch{t: t, size: 2}
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		assert.NoError(t, cpthreadpool.FromHandle(handle).Compute1D(2, func(i int) {
			both.arriveAndWait(i)
			before := awake()
			time.Sleep(time.Millisecond)
			assert.Equal(t, before, awake())
			measured.arriveAndWait(i)
		}))
	}))
}

// XNNPACK releases a pool's threads at the end of a run, if it is told not to spin.
func TestAKeptHandleMayReleaseThreadsDuringALoop(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.IsFork() {
		t.Skip("this library has no pthreadpool_release_executor_threads")
	}
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	pool := testenv.Native(t).New(2)
	kept, _ := borrow(t, pool)
	inLoop, released := &latch{t: t, size: 3}, &latch{t: t, size: 3}
	var releaser sync.WaitGroup
	releaser.Go(func() {
		inLoop.arriveAndWait(2)
		testc.ReleaseExecutorThreads(kept.Handle())
		released.arriveAndWait(2)
	})
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		foreignLoop(handle, func(i int) {
			inLoop.arriveAndWait(i)
			released.arriveAndWait(i)
		})
	}))
	releaser.Wait()
	testenv.RequireWorks(t, pool)
}
