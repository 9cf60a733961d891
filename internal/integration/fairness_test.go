package integration

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// The tiles here sleep or wait, so that any number of threads can overlap on few cores.

// latch blocks those who arrive until size of them have arrived. After that it blocks nobody.
type latch struct {
	t       *testing.T
	size    int32
	arrived atomic.Int32
}

// arriveAndWait ignores its argument, which is there so that it can be the kernel of Compute1D.
func (l *latch) arriveAndWait(int) {
	l.arrived.Add(1)
	testenv.Await(l.t, "enough tiles overlap", func() bool { return l.arrived.Load() >= l.size })
}

func runTinyLoops(pool *pp.Pool) {
	for range 2000 {
		pool.Compute1D(2, func(int) {})
	}
}

func TestAnyNumberOfLoopsGetIdleWorkers(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		const threads, blockedLoops = 32, 20
		pool := engine.New(threads)
		var holding, done sync.WaitGroup
		holding.Add(2 * blockedLoops)
		freeWorkers, freeCallers := make(chan struct{}), make(chan struct{})
		for range blockedLoops {
			done.Go(func() {
				pool.Compute1D(2, func(i int) {
					holding.Done()
					<-[]chan struct{}{freeCallers, freeWorkers}[i]
				})
			})
		}
		holding.Wait()

		first, later := &latch{t: t, size: threads - blockedLoops}, &latch{t: t, size: threads}
		free := sync.OnceFunc(func() { close(freeWorkers) })
		pool.Compute1D(200, func(i int) {
			first.arriveAndWait(i)
			free()
			later.arriveAndWait(i)
		})
		close(freeCallers)
		done.Wait()
	})
}

func TestAWaitingCallerHelpsAnInnerLoop(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, other := engine.New(2), engine.New(1)
		for _, delay := range []time.Duration{0, 5 * time.Millisecond} { // the outer loop's caller is still spinning, or has fallen asleep
			outer, inner := &latch{t: t, size: 2}, &latch{t: t, size: 2}
			pool.Compute1D(2, func(i int) {
				outer.arriveAndWait(i)
				if i == 1 {
					time.Sleep(delay)
					other.Compute1D(1, func(int) { pool.Compute1D(100, inner.arriveAndWait) })
				}
			})
		}
	})
}

func TestAWaitingCallerHelpsNoOtherLoop(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		testenv.OnEveryThread(pool, func(thread int) {
			if thread == 0 {
				return
			}
			testenv.Returns(func() { // a loop on another goroutine does not count as nested
				assert.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Untiled(200)}, func(tile pp.Tile) error {
					assert.Zero(t, tile.Thread)
					runtime.Gosched()
					return nil
				}))
			})
		})
	})
}

func TestRecursionByHalvesUsesEveryThread(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(16)
		for range 10 {
			leaves := &latch{t: t, size: 16}
			var halve func(depth int)
			halve = func(depth int) {
				if depth == 0 {
					leaves.arriveAndWait(0)
				} else {
					pool.Compute1D(2, func(int) { halve(depth - 1) })
				}
			}
			halve(6)
		}
	})
}

func TestLoopsShareTheWorkersEvenly(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		const workers = 8
		pool := engine.New(workers + 1)
		all := &latch{t: t, size: workers + 2} // the workers, the long loop's caller, and this goroutine
		ctx, cancel := context.WithCancel(t.Context())
		var long sync.WaitGroup
		long.Go(func() {
			assert.ErrorIs(t, pool.For(ctx, []pp.Dim{pp.Untiled(1 << 22)}, func(tile pp.Tile) error {
				all.arriveAndWait(0)
				if tile.Start[0]%128 == 0 {
					time.Sleep(time.Millisecond)
				}
				return nil
			}), context.Canceled)
		})
		all.arriveAndWait(0)
		half := &latch{t: t, size: workers/2 + 1}
		pool.Compute1D(64, half.arriveAndWait)
		cancel()
		long.Wait()
	})
}

func TestFewTilesWaitBehindOneThatStalls(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		for _, stalled := range []int{0, 1, 17, 250, 499, 500, 565, 999} {
			var ran atomic.Int32
			tile := func(i int) {
				if i == stalled {
					testenv.Await(t, "90% of the tiles have run", func() bool { return ran.Load() >= 900 })
				}
				ran.Add(1)
			}
			runTinyLoops(pool)
			pool.Compute1D(1000, tile)
			ran.Store(0)
			pool.Range(1000, func(start, end int) {
				for i := start; i < end; i++ {
					tile(i)
				}
			})
		}
	})
}

func TestTwoSlowTilesOverlapAfterTinyLoops(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		for range 10 {
			runTinyLoops(pool)
			pool.Compute1D(2, (&latch{t: t, size: 2}).arriveAndWait)
		}
	})
}

func TestLittleOfADynamicLoopRunsOnceItIsCancelled(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		cancelledAtOnce := func(pool *pp.Pool) int64 {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var ran atomic.Int64
			both := &latch{t: t, size: int32(pool.Threads())}
			_ = pool.For(ctx, []pp.Dim{pp.Dynamic(10000, 1)}, func(tile pp.Tile) error {
				both.arriveAndWait(0)
				cancel()
				ran.Add(int64(tile.Size[0]))
				return nil
			})
			return ran.Load()
		}
		assert.LessOrEqual(t, cancelledAtOnce(engine.New(2)), int64(500))
		assert.EqualValues(t, 10000, cancelledAtOnce(engine.New(1)))
	})
}

func TestAKernelMayHoldAMutexAroundAnInnerLoop(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var mu sync.Mutex
		var ran atomic.Int64
		inner := func(ran *atomic.Int64, _ int) {
			runtime.Gosched()
			ran.Add(1)
		}
		kernel := func(_, i int) {
			mu.Lock()
			defer mu.Unlock()
			if i%2 == 0 {
				pool.Compute1D(8, func(i int) { inner(&ran, i) })
			} else {
				pp.LegacyCompute1D(pool, inner, &ran, 8)
			}
		}
		var callers sync.WaitGroup
		for range 2 {
			callers.Go(func() { pool.Compute1D(100, func(i int) { kernel(0, i) }) })
			callers.Go(func() { pp.LegacyCompute1D(pool, kernel, 0, 100) })
		}
		callers.Wait()
		assert.EqualValues(t, 4*100*8, ran.Load())
	})
}
