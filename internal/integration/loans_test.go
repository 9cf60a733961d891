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

func TestLoansOverlapAsFarAsTheLibraryAllows(t *testing.T) {
	pool := testenv.Native(t).New(2)
	overlap := testenv.NewOverlap(mostLoans())
	var done sync.WaitGroup
	for range 40 {
		done.Go(func() {
			assert.NoError(t, pool.Lend(func(unsafe.Pointer) {
				overlap.Tile()
				assert.NoError(t, pool.Lend(doNothing), "a nested one does not queue")
			}))
		})
	}
	done.Wait()
	assert.Equal(t, mostLoans(), overlap.Most())
}

// XNNPACK sizes its workspace by the pool's thread count. Google's fork lowers that count during a
// loop with fewer items than threads, so no borrower may see the pool during another borrower's
// loop.
func TestNoBorrowerSeesAThreadCountThatAnothersLoopHasLowered(t *testing.T) {
	pool := testenv.Native(t).New(4)
	c, _ := borrow(t, pool)
	lend := func(p *pp.Pool) {
		for range 100 {
			assert.NoError(t, p.Lend(func(handle unsafe.Pointer) {
				assert.Equal(t, 4, cpthreadpool.FromHandle(handle).ThreadsCount())
				foreignLoop(handle, func(int) { time.Sleep(20 * time.Microsecond) })
			}))
		}
	}
	var done sync.WaitGroup
	for _, p := range []*pp.Pool{pool, pool.WithLimit(2), wrap(t, c)} {
		done.Go(func() { lend(p) })
	}
	// After this loop, the pool can tell its own threads from the C thread that is started next.
	testenv.RequireWorks(t, pool)
	thread, err := testc.StartThread(1<<20, func() { lend(pool) })
	require.NoError(t, err)
	thread.Join()
	done.Wait()
}

func TestALendNestsInTheTilesOfAnother(t *testing.T) {
	pool := testenv.Native(t).New(2)
	other := testenv.Native(t).New(2)
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
		both := &latch{t: t, size: 2}
		foreignLoop(handle, func(i int) {
			assert.NoError(t, pool.Lend(func(unsafe.Pointer) { both.arriveAndWait(i) }))
		})
		testenv.OnEveryThread(other, func(int) { assert.NoError(t, pool.Lend(doNothing)) })
	}))
}

func TestAThreadThatTheBorrowerStartedAndWaitsForMayLendToo(t *testing.T) {
	pool := testenv.Native(t).New(2)
	testenv.RequireWorks(t, pool)
	var used bool
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		thread, err := testc.StartThread(1<<20, func() {
			assert.NoError(t, pool.Lend(func(unsafe.Pointer) { used = true }))
		})
		require.NoError(t, err)
		thread.Join()
	}))
	assert.True(t, used)
}

func TestLoopsKeepTheirWorkersWhileALendWaitsForALongTile(t *testing.T) {
	pool := testenv.Native(t).New(3)
	var lender sync.WaitGroup
	var lent atomic.Bool
	testenv.OnEveryThread(pool, func(thread int) {
		if thread != 1 {
			return
		}
		lender.Go(func() { assert.NoError(t, pool.Lend(func(unsafe.Pointer) { lent.Store(true) })) })
		testenv.AwaitSelecting(t, 1, ".awaitWorkers")
		for range 3 {
			pool.Compute1D(3, (&latch{t: t, size: 3}).arriveAndWait)
		}
		assert.False(t, lent.Load())
	})
	lender.Wait()
	assert.True(t, lent.Load())
}

func TestWorkersJoinALoopThatBeganDuringALoan(t *testing.T) {
	pool := testenv.Native(t).New(2)
	both := &latch{t: t, size: 2}
	var loop sync.WaitGroup
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		loop.Go(func() { pool.Compute1D(2, both.arriveAndWait) })
		testenv.Await(t, "the loop has begun", func() bool { return both.arrived.Load() > 0 })
	}))
	loop.Wait()
	assert.EqualValues(t, 1, pool.Stats().TilesByThread[1])
}

func TestCloseInAOneTileKernelWaitsForNoWorker(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var held sync.Mutex
		var exited atomic.Bool
		pool := engine.New(2, pp.WithThreadCallbacks(nil, func(int) {
			held.Lock() // like the tile of another loop that needs a lock which the closing kernel holds
			defer held.Unlock()
			exited.Store(true)
		}))
		testenv.RequireWorks(t, pool)
		pool.Compute1D(1, func(int) {
			held.Lock()
			defer held.Unlock()
			assert.NoError(t, pool.Close())
		})
		require.NoError(t, pool.Close())
		assert.True(t, exited.Load())
	})
}

func TestALendNestsInTheTilesOfAnotherWithFramesOfC(t *testing.T) {
	testenv.NeedNative(t)
	if testenv.Isolated(t) {
		testc.AddFramesOfC()
		TestALendNestsInTheTilesOfAnother(t)
		TestAThreadThatTheBorrowerStartedAndWaitsForMayLendToo(t)
	}
}
