//go:build linux && cgo

package integration

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func doNothing(unsafe.Pointer) {}

// wrapped creates a C pool of two threads, and wraps it. When the test ends, the wrapper is closed
// and then the C pool is destroyed.
func wrapped(t *testing.T) (*pp.Pool, *cpthreadpool.Pool) {
	testenv.NeedNative(t)
	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	t.Cleanup(c.Destroy)
	return wrap(t, c), c
}

func wrap(t *testing.T, c *cpthreadpool.Pool) *pp.Pool {
	pool, err := pp.Wrap(c.Handle())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

func TestAKernelThatClosesAnotherPoolWaitsForIt(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		a := engine.New(2)
		for closer := range 2 {
			b, c := wrapped(t)
			var finished atomic.Bool
			started := make(chan struct{})
			var busy sync.WaitGroup
			busy.Go(func() {
				testenv.OnEveryThread(b, func(thread int) {
					if thread == 1 {
						close(started)
						time.Sleep(30 * time.Millisecond)
						finished.Store(true)
					}
				})
			})
			<-started
			testenv.OnEveryThread(a, func(thread int) {
				if thread == closer && assert.NoError(t, b.Close()) && assert.True(t, finished.Load()) {
					c.Destroy()
				}
			})
			busy.Wait()
		}
	})
}

func TestWorkersOfTwoPoolsCloseEachOthersPool(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var exits atomic.Int32
		counted := pp.WithThreadCallbacks(nil, func(int) { exits.Add(1) })
		pools := [2]*pp.Pool{engine.New(2, counted), engine.New(2, counted)}
		var sawAnExit atomic.Int32
		onBothWorkers(t, pools, func(other *pp.Pool) {
			if assert.NoError(t, other.Close()) && exits.Load() > 0 {
				sawAnExit.Add(1)
			}
		})
		assert.EqualValues(t, 1, sawAnExit.Load(), "one Close waited for its pool's worker to exit, and the other did not")
	})
}

// onBothWorkers has a worker of each pool call do with the other pool, at the same time.
func onBothWorkers(t *testing.T, pools [2]*pp.Pool, do func(other *pp.Pool)) {
	both := &latch{t: t, size: 2}
	var done sync.WaitGroup
	for n, pool := range pools {
		done.Go(func() {
			testenv.OnEveryThread(pool, func(thread int) {
				if thread == 1 {
					both.arriveAndWait(0)
					do(pools[1-n])
				}
			})
		})
	}
	done.Wait()
}

func TestAKernelMayLendAnotherPool(t *testing.T) {
	b := testenv.Native(t).New(2)
	for _, a := range []*pp.Pool{nil, testenv.Native(t).New(3), testenv.Engine{T: t, Kind: pp.EngineGo}.New(3)} {
		testenv.OnEveryThread(a, func(int) {
			assert.NoError(t, b.Lend(func(handle unsafe.Pointer) {
				assert.Len(t, testc.Record(1, func(k cpthreadpool.CKernel) {
					assert.NoError(t, cpthreadpool.FromHandle(handle).Compute1DC(50, k))
				}), 50)
			}))
		})
		testenv.OnEveryThread(b, func(thread int) {
			if thread == 0 {
				testenv.OnEveryThread(a, func(int) { assert.ErrorContains(t, b.Lend(doNothing), "inside a kernel") })
			}
		})
	}
}

func TestOneOfTwoWorkersThatLendEachOthersPoolFails(t *testing.T) {
	pools := [2]*pp.Pool{testenv.Native(t).New(2), testenv.Native(t).New(2)}
	for range 10 {
		var failures atomic.Int32
		onBothWorkers(t, pools, func(other *pp.Pool) {
			if err := other.Lend(doNothing); err != nil {
				assert.ErrorContains(t, err, "would wait for itself")
				failures.Add(1)
			}
		})
		require.EqualValues(t, 1, failures.Load())
	}
}

func TestKernelsTakeTurnsOnAnotherPool(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		a, b := engine.New(4), engine.New(2)
		inside := 0 // unguarded, so that the race detector checks the turns too
		kernel := func(int, int) {
			inside++
			time.Sleep(100 * time.Microsecond)
			assert.Equal(t, 1, inside)
			inside--
		}
		call := func(int, int) { pp.LegacyCompute1D(b, kernel, 0, 1) }
		a.Compute1D(100, func(i int) { call(0, i) })
		pp.LegacyCompute1D(a, call, 0, 100)
	})
}

func TestThreePoolsThatCallEachOtherInARingFinish(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pools := []*pp.Pool{engine.New(2), engine.New(3), {}}
		all := &latch{t: t, size: 3}
		var ran atomic.Int64
		var done sync.WaitGroup
		for n, pool := range pools {
			done.Go(func() {
				arrive := sync.OnceFunc(func() { all.arriveAndWait(0) })
				pp.LegacyCompute1D(pool, func(next *pp.Pool, _ int) {
					arrive()
					pp.LegacyCompute1D(next, count, &ran, 10)
				}, pools[(n+1)%3], 10)
			})
		}
		done.Wait()
		assert.EqualValues(t, 300, ran.Load())
	})
}

func TestALegacyCallFromALentThreadDoesNotWaitForItsLender(t *testing.T) {
	a, b := testenv.Native(t).New(1), testenv.Native(t).New(2)
	var ran atomic.Int64
	pp.LegacyCompute1D(a, func(int, int) {
		require.NoError(t, b.Lend(func(unsafe.Pointer) {
			thread, err := testc.StartThread(1<<20, func() { pp.LegacyCompute1D(a, count, &ran, 10) })
			require.NoError(t, err)
			thread.Join()
		}))
	}, 0, 1)
	assert.EqualValues(t, 10, ran.Load())
}

func TestASecondWrapRunsInsideAKernelOfTheFirst(t *testing.T) {
	first, c := wrapped(t)
	second := wrap(t, c)
	require.NoError(t, second.Lend(doNothing))
	var ran atomic.Int64
	testenv.OnEveryThread(first, func(int) {
		pp.LegacyCompute1D(second, count, &ran, 100)
		assert.ErrorContains(t, second.Lend(doNothing), "inside a kernel") //nolint:testifylint // require must not run on a worker
		third := wrap(t, c)
		pp.LegacyCompute1D(third, count, &ran, 100)
		assert.NoError(t, third.Close())
	})
	assert.EqualValues(t, 400, ran.Load())
	assert.ElementsMatch(t, testenv.WorkerThreads(first), testenv.WorkerThreads(second))
}

func TestWrapDuringASmallLoopOfTheOwnersHasEveryThread(t *testing.T) {
	testenv.NeedNative(t)
	c, err := cpthreadpool.Create(4)
	require.NoError(t, err)
	t.Cleanup(c.Destroy)
	running := make(chan struct{})
	var owner sync.WaitGroup
	owner.Go(func() {
		assert.NoError(t, c.Compute1D(2, func(i int) {
			if i == 0 {
				close(running)
				time.Sleep(30 * time.Millisecond)
			}
		}))
	})
	<-running
	pool := wrap(t, c)
	owner.Wait()
	assert.Equal(t, 4, pool.Threads())
	testenv.RequireWorks(t, pool)
}

func TestWrapInsideATileOfTheOwnersDoesNotWaitForIt(t *testing.T) {
	testenv.NeedNative(t)
	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	t.Cleanup(c.Destroy)
	require.NoError(t, c.Compute1D(2, func(int) { assert.Equal(t, 2, wrap(t, c).Threads()) }))
}

func TestClosingAPoolWaitsForAWrapperThatClosesLater(t *testing.T) {
	for range 20 {
		owner := testenv.Native(t).New(2)
		inTile := make(chan struct{})
		var finished atomic.Bool
		require.NoError(t, owner.Lend(func(handle unsafe.Pointer) {
			wrapper := wrap(t, cpthreadpool.FromHandle(handle))
			go testenv.OnEveryThread(wrapper, func(thread int) {
				if thread == 1 {
					close(inTile)
					time.Sleep(time.Millisecond)
					finished.Store(true)
				}
			})
			<-inTile
			require.NoError(t, wrapper.Close())
		}))
		require.NoError(t, owner.Close())
		require.True(t, finished.Load())
	}
}

func TestLendDoesNotWaitForItselfThroughAnotherWrappersWorker(t *testing.T) {
	first, c := wrapped(t)
	second, turns := wrap(t, c), new(pp.Pool)
	var blocked sync.WaitGroup
	pp.LegacyCompute1D(turns, func(int, int) {
		inTile := make(chan struct{})
		blocked.Go(func() {
			testenv.OnEveryThread(second, func(thread int) {
				if thread == 1 {
					close(inTile)
					pp.LegacyCompute1D(turns, func(int, int) {}, 0, 1)
				}
			})
		})
		<-inTile
		// This Lend waits for the worker, and the worker waits for the turn that this kernel has.
		// Whichever of those two waits starts second is refused.
		if err := first.Lend(func(unsafe.Pointer) { assert.Len(t, testc.ThreadsOf(c), 1) }); err != nil {
			assert.ErrorContains(t, err, "would wait for itself")
		}
	}, 0, 1)
	blocked.Wait()
	require.NoError(t, first.Lend(doNothing))
}
