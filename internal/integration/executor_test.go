//go:build linux && cgo

package integration

import (
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestAWorkerInACLoopIsNotCountedOnByAGoLoop(t *testing.T) {
	pool := testenv.OnExecutor(t, 6, pp.WithSpin(0))
	c, _ := borrow(t, pool)
	both := &meeting{t: t, size: 2}
	inGo := &meeting{t: t, size: 2}
	require.NoError(t, c.Compute1D(2, func(i int) {
		if both.attend(i); i == 1 {
			time.Sleep(5 * time.Millisecond) // the other tasks of the C loop end
			pool.Compute1D(2, inGo.attend)
		}
	}))
}

func TestLendOnTheExecutorDoesNotWaitForABusyWorker(t *testing.T) {
	pool := testenv.OnExecutor(t, 2)
	testenv.OnEveryThread(pool, func(thread int) {
		if thread == 1 {
			testenv.Returns(func() {
				assert.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
					c := cpthreadpool.FromHandle(handle)
					assert.Len(t, testc.Record(1, func(k cpthreadpool.CKernel) { assert.NoError(t, c.Compute1DC(50, k)) }), 50)
				}))
			})
		}
	})
	testenv.RequireWorks(t, pool)
}

func TestTheEndOfALendDoesNotWaitForTheCLoopThatItIsInside(t *testing.T) {
	pool := testenv.OnExecutor(t, 2)
	c, _ := borrow(t, pool)
	lendInEachTile := func(unsafe.Pointer) {
		both := &meeting{t: t, size: 2}
		// Like a C library's call of Go, and unlike cpthreadpool, this leaves no mark of a kernel.
		clib.RunGoLoop(clib.Parallelize1D, c.Handle(), func(tile clib.Numbers) {
			both.attend(tile[0])
			assert.NoError(t, pool.Lend(doNothing))
		}, clib.Numbers{2}, 0)
	}
	lendInEachTile(nil)
	require.NoError(t, pool.Lend(lendInEachTile))
}

func TestStatsLeaveOutTheTimeInCLoops(t *testing.T) {
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		awake := func() time.Duration { stats := pool.Stats(); return stats.Busy + stats.Spinning }
		both := &meeting{t: t, size: 2}
		measured := &meeting{t: t, size: 2}
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			assert.NoError(t, cpthreadpool.FromHandle(handle).Compute1D(2, func(i int) {
				both.attend(i)
				before := awake()
				time.Sleep(time.Millisecond)
				assert.Equal(t, before, awake())
				measured.attend(i)
			}))
		}))
	})
}
