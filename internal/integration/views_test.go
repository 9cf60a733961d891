package integration

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestAViewKeepsItsPoolAliveAndNoLonger(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		// Two pools are made, and only a view of the second is kept. Once the first pool's workers
		// have exited, the garbage collector has had its chance to collect the second pool too.
		var exits [2]chan int
		var view *pp.Pool
		for n := range exits {
			exits[n] = make(chan int, 2)
			pool, err := pp.New(pp.WithEngine(engine.Kind), pp.WithThreads(3),
				pp.WithThreadCallbacks(nil, func(worker int) { exits[n] <- worker }))
			require.NoError(t, err)
			view = pool.WithLimit(3).WithContext(t.Context())
			testenv.RequireWorks(t, view)
		}
		awaitExits := func(n int) {
			testenv.Await(t, "the pool is collected", func() bool { runtime.GC(); return len(exits[n]) == 2 })
		}
		awaitExits(0)
		assert.Empty(t, exits[1])
		testenv.RequireWorks(t, view)
		awaitExits(1)
	})
}

// eachCPool runs a subtest on two native pools of 4 threads: one from New, and one from Wrap.
func eachCPool(t *testing.T, test func(t *testing.T, pool *pp.Pool)) {
	t.Run("own", func(t *testing.T) { test(t, testenv.Native(t).New(4)) })
	t.Run("wrapped", func(t *testing.T) {
		testenv.NeedNative(t)
		c, err := cpthreadpool.Create(4)
		require.NoError(t, err)
		defer c.Destroy()
		pool, err := pp.Wrap(c.Handle())
		require.NoError(t, err)
		test(t, pool)
		require.NoError(t, pool.Close())
	})
}

// cancelWaitingLends starts two calls of Lend, and checks that they return once their context is
// cancelled. The pool must be in a state that makes them wait.
func cancelWaitingLends(t *testing.T, pool *pp.Pool) {
	ctx, cancel := context.WithCancel(t.Context())
	var lenders sync.WaitGroup
	for _, view := range []*pp.Pool{pool.WithContext(ctx), pool.WithContext(ctx).WithContext(t.Context())} {
		lenders.Go(func() {
			assert.ErrorIs(t, view.Lend(func(unsafe.Pointer) { t.Error("use was called") }), context.Canceled)
		})
	}
	testenv.AwaitSelecting(t, 2, ".Lend")
	cancel()
	lenders.Wait()
}

func requireWorksInGoAndC(t *testing.T, pool *pp.Pool) {
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.WithContext(t.Context()).WithLimit(1).Lend(func(handle unsafe.Pointer) {
		overlap := testenv.NewOverlap(pool.Threads())
		require.NoError(t, cpthreadpool.FromHandle(handle).Compute1D(pool.Threads(), func(int) { overlap.Tile() }))
	}))
	testenv.RequireWorks(t, pool)
}

func TestLendOnAnEndedContextDoesNothing(t *testing.T) {
	eachCPool(t, func(t *testing.T, pool *pp.Pool) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for range 20 { // more loans than may overlap, in case a failed Lend still counts as a loan
			require.ErrorIs(t, pool.WithContext(ctx).Lend(func(unsafe.Pointer) { t.Error("use was called") }), context.Canceled)
		}
		requireWorksInGoAndC(t, pool)
	})
}

func TestAContextEndsALendThatWaitsForWorkers(t *testing.T) {
	eachCPool(t, func(t *testing.T, pool *pp.Pool) {
		for range 5 {
			arrived, release := make(chan int, 2), make(chan struct{})
			var long sync.WaitGroup
			long.Go(func() {
				testenv.OnEveryThread(pool.WithLimit(2), func(thread int) {
					arrived <- thread
					<-release
				})
			})
			<-arrived
			<-arrived
			cancelWaitingLends(t, pool)
			testenv.RequireWorks(t, pool.WithLimit(3)) // every thread except the worker that is in the long tile
			close(release)
			long.Wait()
			requireWorksInGoAndC(t, pool)
		}
	})
}

func TestAContextEndsALendThatWaitsInTheQueue(t *testing.T) {
	eachCPool(t, func(t *testing.T, pool *pp.Pool) {
		for range 2 { // the second round hangs if a cancelled Lend still counts as a loan
			var lent, lenders sync.WaitGroup
			release := make(chan struct{})
			lent.Add(mostLoans())
			for range mostLoans() {
				lenders.Go(func() { assert.NoError(t, pool.Lend(func(unsafe.Pointer) { lent.Done(); <-release })) })
			}
			lent.Wait()
			cancelWaitingLends(t, pool)
			close(release)
			lenders.Wait()
			requireWorksInGoAndC(t, pool)
		}
	})
}

func TestLendsThatTimeOutAtAnyMomentLoseNoWorker(t *testing.T) {
	eachCPool(t, func(t *testing.T, pool *pp.Pool) {
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				for n := range 100 {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(5*n)*time.Microsecond)
					used := false
					err := pool.WithContext(ctx).Lend(func(unsafe.Pointer) { used = true })
					assert.Equal(t, err == nil, used, "%v", err)
					cancel()
					pool.Compute1D(4, func(int) { time.Sleep(50 * time.Microsecond) })
				}
			})
		}
		callers.Wait()
		requireWorksInGoAndC(t, pool)
	})
}
