//go:build linux && cgo

package pthreadpool_test

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// borrow returns the pool's C pool, and the threads that ran a C loop on it.
func borrow(t *testing.T, pool *pp.Pool) (c *cpthreadpool.Pool, threads []int) {
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		c = cpthreadpool.FromHandle(handle)
		threads = testc.ThreadsOf(c)
	}))
	return c, threads
}

func TestKernelsRunOnThreadsThatTheCLibraryCreated(t *testing.T) {
	for _, threads := range []int{1, 2, 5} {
		pool := testenv.Native(t).New(threads)
		goThreads := testenv.WorkerThreads(pool)
		first, _ := borrow(t, pool)
		assert.Equal(t, threads, first.ThreadsCount())
		for range 10 {
			pool.Section(func() {
				c, cThreads := borrow(t, pool)
				assert.Equal(t, first.Handle(), c.Handle())
				assert.ElementsMatch(t, cThreads, goThreads)
				assert.Equal(t, goThreads, testenv.WorkerThreads(pool), "each thread keeps its index")
			})
		}
	}
}

func TestCThreadsFromHooksRunGoAndCKernels(t *testing.T) {
	eachHookableEngine(t, func(t *testing.T, engine testenv.Engine) {
		const stackSize = 13 << 20
		ids := make([]int, 3)
		pool := engine.New(4, pp.WithThreadHooks(pp.ThreadHooks{
			Create: func(worker int, run func()) (any, error) {
				return testc.StartThread(stackSize, func() {
					ids[worker-1] = unix.Gettid()
					run()
				})
			},
			Join: func(thread any) { thread.(*testc.Thread).Join() },
		}))
		for range 3 {
			testenv.OnEveryThread(pool, func(thread int) {
				if thread > 0 {
					assert.Equal(t, ids[thread-1], unix.Gettid())
					assert.InDelta(t, stackSize, testc.StackSize(), 1<<20)
				}
			})
			if engine.Kind == pp.EngineNative {
				_, cThreads := borrow(t, pool)
				assert.ElementsMatch(t, ids, cThreads)
			}
		}
	})
}

// eachLendablePool runs a test on the library's own threads, and on a host's.
func eachLendablePool(t *testing.T, test func(t *testing.T, pool *pp.Pool)) {
	t.Run("resident", func(t *testing.T) { test(t, testenv.Native(t).New(2)) })
	t.Run("executor", func(t *testing.T) {
		if testenv.NeedNative(t); !bridge.C.HasExecutor() {
			t.Skip("this library has no executor")
		}
		test(t, testenv.Native(t).New(2, new(host).option()))
	})
}

func TestLendErrors(t *testing.T) {
	never := func(unsafe.Pointer) { t.Error("use was called") }
	require.ErrorIs(t, testenv.Engine{T: t, Kind: pp.EngineGo}.New(2).Lend(never), errors.ErrUnsupported)
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		require.ErrorContains(t, pool.Lend(nil), "use is nil")
		inKernel := func(int) { assert.ErrorContains(t, pool.Lend(never), "inside a kernel") }
		testenv.OnEveryThread(pool, inKernel)
		(*pp.Pool)(nil).Compute1D(1, inKernel)
		require.NoError(t, pool.Close())
		require.ErrorContains(t, pool.Lend(never), "closed")
	})
}

func TestGoLoopsRunOnTheirCallersDuringLend(t *testing.T) {
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		require.NoError(t, pool.Lend(func(outer unsafe.Pointer) {
			for _, s := range shapes {
				assert.Equal(t, s.serialTiles(someDims), s.record(pool, someDims))
				assert.True(t, returns(func() { assert.Equal(t, s.serialTiles(someDims), s.record(pool, someDims)) }))
			}
			nested, _ := borrow(t, pool)
			assert.Equal(t, outer, nested.Handle())
		}))
		assert.Zero(t, pool.Stats().TilesByThread[1])
		requireWorks(t, pool)
	})
}

func TestLendEndsHoweverUseDoes(t *testing.T) {
	eachLendablePool(t, func(t *testing.T, pool *pp.Pool) {
		assert.PanicsWithValue(t, "use", func() { _ = pool.Lend(func(unsafe.Pointer) { panic("use") }) })
		assert.False(t, returns(func() { _ = pool.Lend(func(unsafe.Pointer) { runtime.Goexit() }) }))
		requireWorks(t, pool)
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			require.NoError(t, pool.Close())
			time.Sleep(5 * time.Millisecond)
			assert.Len(t, testc.ThreadsOf(cpthreadpool.FromHandle(handle)), 1, "the handle outlasts that Close")
		}))
	})
}

func TestAStoredHandleIsNotStarved(t *testing.T) {
	for _, busy := range []bool{false, true} {
		pool := testenv.Native(t).New(2, pp.WithSpin(time.Hour))
		c, threads := borrow(t, pool)
		var stop atomic.Bool
		var loops sync.WaitGroup
		loops.Go(func() {
			for busy && !stop.Load() {
				pool.Compute1D(100, func(int) {})
			}
		})
		for range 5 {
			for range 50 { // enough for the workers to move back into Go
				pool.Compute1D(2, func(int) {})
			}
			assert.Equal(t, threads, testc.ThreadsOf(c))
		}
		stop.Store(true)
		loops.Wait()
		require.NoError(t, pool.Close())
	}
}

func TestAGoLoopInsideACallbackOfAStoredHandle(t *testing.T) {
	pool := testenv.Native(t).New(2)
	c, _ := borrow(t, pool)
	var ran atomic.Int64
	require.NoError(t, c.Compute1D(4, func(int) { pp.LegacyCompute1D(pool, count, &ran, 10) }))
	assert.EqualValues(t, 40, ran.Load())
}

func TestAPoolThatWasLentSurvivesCollection(t *testing.T) {
	if testenv.NeedNative(t); !testenv.Isolated(t) {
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
	for message, option := range map[string]pp.Option{
		"differs from the handle's 2 threads": pp.WithThreads(3),
		"cannot take EngineGo":                pp.WithEngine(pp.EngineGo),
		"no thread hooks":                     new(host).option(),
		"belong to the handle's owner":        pp.WithThreadName("x"),
	} {
		_, err := pp.Wrap(c.Handle(), option)
		require.ErrorContains(t, err, message)
	}
}

// The runtime loses a preemption signal only if it is still on its way as the
// thread leaves Go. Blocking it holds that window open.
func TestPreemptionSurvivesASignalThatLandedInC(t *testing.T) {
	if testenv.NeedNative(t); !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	pool := testenv.Native(t).New(2)
	testenv.OnEveryThread(pool, func(thread int) {
		if thread == 1 {
			testc.BlockPreemptionSignal()
			for !testc.PreemptionSignalPending() {
				spinUntil(new(uint32), 1e8)
			}
		}
	})
	borrow(t, pool) // its C kernel unblocks the signal
	assertWorkerIsPreemptible(t, pool)
}
