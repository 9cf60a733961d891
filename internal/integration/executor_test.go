//go:build linux && cgo

package integration

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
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

// foreignLoop calls Go as a C library does: with no mark of a kernel, and no recovery.
func foreignLoop(handle unsafe.Pointer, items int, tile func(i int)) {
	clib.RunGoLoop(clib.Parallelize1D, handle, func(n clib.Numbers) { tile(n[0]) }, clib.Numbers{items}, 0)
}

func TestACLoopDoesNotCallGoOnItsCaller(t *testing.T) {
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) { assert.Equal(t, 50, testc.Count(handle, 50)) }))
	})
}

func TestAKeptHandleWakesTheExecutorsWorkers(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	c, threads := borrow(t, testenv.OnExecutor(t, 6))
	for range 20 {
		testenv.Await(t, "all workers sleep", func() bool { return testenv.SleepingWorkers() == 5 })
		assert.ElementsMatch(t, threads, testc.ThreadsOf(c))
	}
}

func TestAThreadCountFromCDoesNotLimitGoLoopsOnTheExecutor(t *testing.T) {
	pool := testenv.OnExecutor(t, 4)
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) { testc.SetThreadsCount(handle, 1) }))
	assert.Len(t, testenv.WorkerThreads(pool), 3)
}

func openDescriptors() int { return len(must(os.ReadDir("/proc/self/fd"))) }

func TestOnlyALentPoolHoldsFileDescriptors(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	before := openDescriptors()
	pool := testenv.OnExecutor(t, 2)
	assert.Equal(t, before, openDescriptors())

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	require.ErrorIs(t, pool.Lend(doNothing), syscall.EMFILE)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	assert.Len(t, testenv.WorkerThreads(pool), 1)

	borrow(t, pool)
	borrow(t, pool)
	assert.Equal(t, before+2, openDescriptors())
	require.NoError(t, pool.Close())
	assert.Equal(t, before, openDescriptors())
}

func TestAPoolWithMoreThreadsThanProcessorsHasALease(t *testing.T) {
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	pool := testenv.Native(t).New(3, pp.WithExecutor())
	before := openDescriptors()
	_, threads := borrow(t, pool)
	assert.Len(t, threads, 2)
	assert.Equal(t, before, openDescriptors(), "an executor would hold a pipe")
}

func TestALentPoolKeepsNoLabelsOfItsFirstLender(t *testing.T) {
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		pprof.Do(t.Context(), pprof.Labels("request", "lender"), func(context.Context) { borrow(t, pool) })
		awaitNoLabels(t)
	})
}

func TestACTileThatDoesNotReturnEndsTheProgram(t *testing.T) {
	for name, c := range map[string]struct {
		tile   int
		escape func()
		output string
	}{
		"panic on the caller": {0, func() { panic("in the tile") }, "panic: in the tile"},
		"panic on a worker":   {1, func() { panic("in the tile") }, "panic: in the tile"},
		"Goexit on a worker":  {1, runtime.Goexit, "runtime.Goexit was called"},
	} {
		t.Run(name, func(t *testing.T) {
			if testenv.ChildTest() == "" {
				testenv.OnExecutor(t, 2) // skips where the child would
				output, err := testenv.Rerun(t, nil)
				require.Error(t, err)
				assert.Contains(t, output, c.output)
				return
			}
			pool, both := testenv.OnExecutor(t, 2), &meeting{t: t, size: 2}
			go func() { // or the test's cleanup would run first
				_ = pool.Lend(func(handle unsafe.Pointer) {
					foreignLoop(handle, 2, func(i int) {
						if both.attend(i); i == c.tile {
							c.escape()
						}
						select {}
					})
				})
			}()
			time.Sleep(testenv.Patience)
		})
	}
}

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
		foreignLoop(c.Handle(), 2, func(i int) {
			both.attend(i)
			assert.NoError(t, pool.Lend(doNothing))
		})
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

// XNNPACK ends a run in this way if it is told not to spin.
func TestABorrowerMayReleaseTheExecutorsThreads(t *testing.T) {
	pool := testenv.OnExecutor(t, 3)
	for range 100 {
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			assert.Len(t, testc.ThreadsOf(cpthreadpool.FromHandle(handle)), 2)
			testc.ReleaseExecutorThreads(handle)
		}))
		assert.Len(t, testenv.WorkerThreads(pool), 2)
	}
}

// On an executor this would crash, which is why a pool has none unless it asks.
func TestByDefaultAKeptHandleMayReleaseThreadsDuringALoop(t *testing.T) {
	if testenv.NeedNative(t); !testenv.HasExecutor() {
		t.Skip("this library has no executor")
	}
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	pool := testenv.Native(t).New(2)
	kept, _ := borrow(t, pool)
	inLoop, released := &meeting{t: t, size: 3}, &meeting{t: t, size: 3}
	var releaser sync.WaitGroup
	releaser.Go(func() {
		inLoop.attend(2)
		testc.ReleaseExecutorThreads(kept.Handle())
		released.attend(2)
	})
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		foreignLoop(handle, 2, func(i int) {
			inLoop.attend(i)
			released.attend(i)
		})
	}))
	releaser.Wait()
	testenv.RequireWorks(t, pool)
}
