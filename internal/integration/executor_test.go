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
				testenv.OnExecutor(t, 2) // skips this test if the child process would skip it
				output, err := testenv.Rerun(t, nil)
				require.Error(t, err)
				assert.Contains(t, output, c.output)
				return
			}
			pool, both := testenv.OnExecutor(t, 2), &latch{t: t, size: 2}
			// The loop runs on another goroutine. On the test's own, a panic would run the test's
			// cleanup before it ended the program.
			go func() {
				_ = pool.Lend(func(handle unsafe.Pointer) {
					foreignLoop(handle, func(i int) {
						both.arriveAndWait(i)
						if i == c.tile {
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
	both := &latch{t: t, size: 2}
	inGo := &latch{t: t, size: 2}
	require.NoError(t, c.Compute1D(2, func(i int) {
		both.arriveAndWait(i)
		if i == 1 {
			time.Sleep(5 * time.Millisecond) // gives the C loop's other tasks time to end
			pool.Compute1D(2, inGo.arriveAndWait)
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
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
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
	})
}

// XNNPACK releases the executor's threads at the end of a run, if it is told not to spin.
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

// Releasing the threads during another thread's loop would crash a pool that has an executor. That
// is why a pool has one only if it is made WithExecutor or with hooks.
func TestByDefaultAKeptHandleMayReleaseThreadsDuringALoop(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.HasExecutor() {
		t.Skip("this library has no executor")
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
