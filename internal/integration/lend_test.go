//go:build linux && cgo

package integration

import (
	"errors"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// borrow calls Lend, and runs a C loop on the lent pool. It returns that C pool, and the ids of its
// workers' threads.
func borrow(t *testing.T, pool *pp.Pool) (c *cpthreadpool.Pool, threads []int) {
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		c = cpthreadpool.FromHandle(handle)
		threads = testc.ThreadsOf(c)
	}))
	return c, threads
}

func TestGoAndCKernelsRunOnTheSameThreads(t *testing.T) {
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

func TestCThreadsFromHooksRunKernels(t *testing.T) {
	engine := testenv.Engine{T: t, Kind: pp.EngineGo}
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
				assert.Contains(t, ids, unix.Gettid())
				assert.InDelta(t, stackSize, testc.StackSize(), 1<<20)
			}
		})
		workers := testenv.WorkerThreads(pool)
		assert.Equal(t, ids, workers)
	}
}

func TestLendErrors(t *testing.T) {
	never := func(unsafe.Pointer) { t.Error("use was called") }
	require.ErrorIs(t, testenv.Engine{T: t, Kind: pp.EngineGo}.New(2).Lend(never), errors.ErrUnsupported)
	pool := testenv.Native(t).New(2)
	require.ErrorContains(t, pool.Lend(nil), "use is nil")
	inKernel := func(int) { assert.ErrorContains(t, pool.Lend(never), "inside a kernel") }
	testenv.OnEveryThread(pool, inKernel)
	pool.Compute1D(1, inKernel)
	require.NoError(t, pool.Close())
	require.ErrorContains(t, pool.Lend(never), "closed")
}

func TestLendFailsAfterACloseThatFinishesLater(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // keeps the background part of Close from starting before the inner Lend
	pool := testenv.Native(t).New(2)
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		require.NoError(t, pool.Close())
		require.ErrorContains(t, pool.Lend(func(unsafe.Pointer) {}), "closed")
	}))
}

func TestGoLoopsRunOnTheirCallersDuringLend(t *testing.T) {
	pool := testenv.Native(t).New(2)
	require.NoError(t, pool.Lend(func(outer unsafe.Pointer) {
		loop := func() { pool.Compute1D(20, func(int) { time.Sleep(100 * time.Microsecond) }) }
		loop()
		assert.True(t, testenv.Returns(loop))
		nested, _ := borrow(t, pool)
		assert.Equal(t, outer, nested.Handle())
	}))
	assert.Zero(t, pool.Stats().TilesByThread[1])
	testenv.RequireWorks(t, pool)
}

func TestALendEndsEvenIfItsFunctionPanicsExitsOrClosesThePool(t *testing.T) {
	pool := testenv.Native(t).New(2)
	assert.PanicsWithValue(t, "use", func() { _ = pool.Lend(func(unsafe.Pointer) { panic("use") }) })
	assert.False(t, testenv.Returns(func() { _ = pool.Lend(func(unsafe.Pointer) { runtime.Goexit() }) }))
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		require.NoError(t, pool.Close())
		time.Sleep(5 * time.Millisecond)
		assert.Len(t, testc.ThreadsOf(cpthreadpool.FromHandle(handle)), 1, "the handle outlasts that Close")
	}))
}

// The runtime loses a preemption signal that arrives after the thread has left Go for C. That
// happens only if the signal was sent just before the thread left, which is rare. The test makes it
// certain, by blocking the signal until the thread is in C.
func TestPreemptionSurvivesASignalThatLandedInC(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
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
	borrow(t, pool) // borrow's C kernel unblocks the signal
	assertWorkerIsPreemptible(t, pool)
}

func TestAKernelIsRecognisedAcrossACallFromC(t *testing.T) {
	testenv.NeedNative(t)
	pool := testenv.Engine{T: t, Kind: pp.EngineNative}.New(2)
	lendFromC := func() (err error) {
		testc.CallBack(func() { err = pool.Lend(func(unsafe.Pointer) {}) })
		return err
	}
	require.NoError(t, lendFromC())
	testenv.OnEveryThread(pool, func(int) { assert.ErrorContains(t, lendFromC(), "inside a kernel") })
}

func TestCloseAndLendFromAForeignCallback(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer c.Destroy()
	pool, err := pp.Wrap(c.Handle())
	require.NoError(t, err)
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		thread, err := testc.StartThread(1<<20, func() {
			assert.NoError(t, pool.Lend(func(unsafe.Pointer) {}))
			assert.NoError(t, pool.Close())
		})
		require.NoError(t, err)
		thread.Join()
	}))
	require.NoError(t, pool.Close())
}
