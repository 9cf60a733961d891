//go:build linux && cgo

package integration

import (
	"context"
	"slices"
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
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestManyLendersHoldFewThreads(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	pool := testenv.Native(t).New(2)
	before := len(testenv.Threads(t))
	var done sync.WaitGroup
	for n := range 20000 {
		done.Go(func() {
			assert.NoError(t, pool.Lend(func(unsafe.Pointer) {
				if n%10 == 0 {
					_ = unix.Nanosleep(&unix.Timespec{Nsec: 1e6}, nil) // holds its thread, as a C loop does
				}
			}))
		})
	}
	done.Wait()
	assert.Less(t, len(testenv.Threads(t))-before, 20)
}

func TestLendBeginsAtTheNextBlockAndTheWorkersComeBack(t *testing.T) {
	pool := testenv.Native(t).New(2)
	var ran atomic.Int32
	var lent, workerIsBack atomic.Bool
	var lender sync.WaitGroup
	require.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Untiled(500)}, func(tile pp.Tile) error {
		n := ran.Add(1)
		switch {
		case n == 30:
			lender.Go(func() {
				borrow(t, pool) // its C loop needs the worker
				lent.Store(true)
			})
		case tile.Thread == 1 && lent.Load():
			workerIsBack.Store(true)
		case tile.Thread == 0 && n > 30:
			testenv.Await(t, "the worker is back", workerIsBack.Load)
		case n > 30:
			time.Sleep(10 * time.Millisecond)
		}
		return nil
	}))
	lender.Wait()
	assert.True(t, workerIsBack.Load())
}

// This test measures how long a C loop outside Lend waits for the lease's term to end. It counts
// the worker's tiles instead of reading a clock, so that a slow machine cannot fail it: each tile
// takes at least a millisecond. A new term begins after each C loop, and the worker may start
// blocks for the first 8 ms of it.
func TestAKeptHandleGetsThePoolWithinATerm(t *testing.T) {
	lent := testenv.Native(t).New(2, pp.WithSpin(time.Hour))
	kept, _ := borrow(t, lent)
	wrapper, owners := wrapped(t)
	for pool, c := range map[*pp.Pool]*cpthreadpool.Pool{lent: kept, wrapper: owners} {
		var workersTiles atomic.Int32
		stop := inBackground(func() {
			_ = pool.For(t.Context(), []pp.Dim{pp.Untiled(14)}, func(tile pp.Tile) error {
				workersTiles.Add(int32(tile.Thread))
				time.Sleep(time.Millisecond)
				return nil
			})
		})
		var waits []int32
		for range 9 {
			idle := workersTiles.Load()
			testenv.Await(t, "the worker is in Go", func() bool { return workersTiles.Load() > idle })
			before := workersTiles.Load()
			require.NoError(t, c.Compute1D(2, func(i int) {
				if i == 0 {
					waits = append(waits, workersTiles.Load()-before)
				}
			}))
		}
		stop()
		slices.Sort(waits)
		assert.LessOrEqual(t, waits[len(waits)/2], int32(10), "%v", waits)
	}
}

func TestAKeptHandleGetsThePoolInTheMiddleOfAGoLoop(t *testing.T) {
	pool := testenv.Native(t).New(3)
	c, threads := borrow(t, pool)
	ctx, cancel := context.WithCancel(t.Context())
	all := &latch{t: t, size: 4}
	var endless sync.WaitGroup
	endless.Go(func() {
		_ = pool.For(ctx, []pp.Dim{pp.Untiled(1 << 24)}, func(tile pp.Tile) error {
			all.arriveAndWait(0)
			if tile.Start[0]%512 == 0 {
				time.Sleep(time.Millisecond)
			}
			return nil
		})
	})
	all.arriveAndWait(0)
	assert.ElementsMatch(t, threads, testc.ThreadsOf(c))
	assert.Equal(t, 1, pool.Stats().RunningLoops)
	cancel()
	endless.Wait()
}

func TestAStalledTileKeepsNoOtherWorkerFromALentPool(t *testing.T) {
	pool := testenv.Native(t).New(3)
	c, threads := borrow(t, pool)
	testenv.OnEveryThread(pool, func(thread int) {
		for n := 0; n < 5 && thread == 1; n++ {
			time.Sleep(7 * time.Millisecond) // long enough for the lease's terms to expire during this tile
			testenv.Returns(func() { pool.Compute1D(2, (&latch{t: t, size: 2}).arriveAndWait) })
		}
	})
	assert.ElementsMatch(t, threads, testc.ThreadsOf(c))
}

func TestGoLoopsGetBackTheThreadsThatABorrowerTook(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.IsFork() {
		t.Skip("this library has no pthreadpool_set_threads_count")
	}
	pool := testenv.Native(t).New(4)
	for _, threads := range []int{1, 2} {
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			testc.SetThreadsCount(handle, threads)
			assert.Equal(t, threads, cpthreadpool.FromHandle(handle).ThreadsCount())
		}))
		testenv.RequireWorks(t, pool)
	}
}

// In releases of the C library before the Google fork, workers spin for tens of milliseconds after
// a loop unless they are stopped. The test measures the worker's CPU time, because a slow machine
// can only lower that.
func TestWorkersStopSpinningSoonAfterLendWhileGoIsBusy(t *testing.T) {
	testenv.NeedHost(t, "the emulator's own work counts as CPU time")
	testenv.NeedNative(t)
	if !testenv.Isolated(t, "GOMAXPROCS=1") {
		return
	}
	pool := testenv.Native(t).New(2)
	var spins []time.Duration
	for range 15 {
		var before time.Duration
		var worker int
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			worker = testc.ThreadsOf(cpthreadpool.FromHandle(handle))[0]
			before = cpuTimeOf(t, worker)
		}))
		for start := time.Now(); time.Since(start) < 15*time.Millisecond; {
			continue // holds the only processor, so that no timer of Go's can run
		}
		spins = append(spins, cpuTimeOf(t, worker)-before)
	}
	assert.Less(t, slices.Min(spins), time.Millisecond, "%v", spins)
}

func cpuTimeOf(t *testing.T, thread int) time.Duration {
	const perThreadSchedulerClock = 6 // Linux makes a thread's clock id from its thread id and these low bits
	var used unix.Timespec
	require.NoError(t, unix.ClockGettime(int32(^thread<<3|perThreadSchedulerClock), &used))
	return time.Duration(used.Nano())
}

func TestAKeptHandleGetsThePoolAmongLongTilesThatNeverEndTogether(t *testing.T) {
	pool := testenv.Native(t).New(6)
	c, threads := borrow(t, pool)
	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			for ctx.Err() == nil {
				_ = pool.For(ctx, []pp.Dim{pp.Untiled(12)}, func(tile pp.Tile) error {
					time.Sleep(time.Duration(40+7*tile.Start[0]) * time.Millisecond)
					return nil
				})
			}
		})
	}
	testenv.Await(t, "the workers are in Go", func() bool { return pool.Stats().TilesByThread[1] > 0 })
	before := pool.Stats().Loops
	assert.ElementsMatch(t, threads, testc.ThreadsOf(c))
	assert.Less(t, pool.Stats().Loops-before, uint64(20))
	cancel()
	callers.Wait()
}
