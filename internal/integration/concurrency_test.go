package integration

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// There are more callers than workers, and no loop can finish until all the loops have started.
func TestConcurrentMethodsOverlap(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		const callers, tiles = 12, 20
		var started, done sync.WaitGroup
		var ran atomic.Int64
		started.Add(callers)
		for range callers {
			done.Go(func() {
				var once sync.Once
				pool.Compute1D(tiles, func(int) {
					once.Do(started.Done)
					started.Wait()
					ran.Add(1)
				})
			})
		}
		done.Wait()
		assert.EqualValues(t, callers*tiles, ran.Load())
	})
}

func TestALoopGetsWorkersWhileAnotherIsOpen(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		blocked, release := make(chan struct{}), make(chan struct{})
		var first sync.WaitGroup
		first.Go(func() {
			testenv.OnEveryThread(pool, func(thread int) {
				if thread == 0 {
					close(blocked)
					<-release
				}
			})
		})
		<-blocked
		testenv.RequireWorks(t, pool)
		close(release)
		first.Wait()
	})
}

func TestLoopsNestOnOnePool(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var ran atomic.Int64
		var nest func(depth, _ int)
		nest = func(depth, i int) {
			switch {
			case depth == 0:
				ran.Add(1)
			case i == 0:
				pool.Compute1D(3, func(i int) { nest(depth-1, i) })
			default:
				pp.LegacyCompute1D(pool, nest, depth-1, 3)
			}
		}
		nest(5, 1)
		assert.EqualValues(t, 3*3*3*3*3, ran.Load())
	})
}

func TestNestedLegacyIsRecognisedUnderADeepStack(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var ran atomic.Int64
		var descend func(depth, _ int)
		descend = func(depth, _ int) {
			if depth > 0 {
				descend(depth-1, 0)
			} else {
				pp.LegacyCompute1D(pool, count, &ran, 2)
			}
		}
		pp.LegacyCompute1D(pool, descend, 500, 8)
		assert.EqualValues(t, 16, ran.Load())
	})
}

func TestTwoPoolsNestInBothOrdersAtOnce(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pools := [2]*pp.Pool{engine.New(3), engine.New(2)}
		var ran atomic.Int64
		var bothInside, done sync.WaitGroup
		bothInside.Add(2)
		for n := range pools {
			done.Go(func() {
				var once sync.Once
				pp.LegacyCompute1D(pools[n], func(inner *pp.Pool, _ int) {
					once.Do(bothInside.Done)
					bothInside.Wait()
					pp.LegacyCompute1D(inner, count, &ran, 10)
				}, pools[1-n], 10)
			})
		}
		done.Wait()
		assert.EqualValues(t, 200, ran.Load())
	})
}

func TestGettersAndCloseInsideAKernel(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		threads, engine := pool.Threads(), pool.Engine()
		var ran atomic.Int64
		testenv.OnEveryThread(pool, func(int) {
			assert.Equal(t, threads, pp.LegacyGetThreadsCount(pool))
			assert.Equal(t, threads, pool.ActiveThreads())
			assert.Equal(t, engine, pool.Engine())
			assert.Len(t, pool.Stats().TilesByThread, threads)
			assert.NoError(t, pool.SetActiveThreads(0))
			assert.NoError(t, pool.Close())
			pp.LegacyCompute1D(pool, count, &ran, 10)
		})
		assert.EqualValues(t, 10*threads, ran.Load())
		require.NoError(t, pool.Close())
		assert.Equal(t, threads, pool.Threads())
	})
}

func TestCloseDuringLoopsLosesNoTile(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for round := range 30 {
			pool := engine.New(2 + round%3)
			var ran atomic.Int64
			var all sync.WaitGroup
			for range 3 {
				all.Go(func() {
					for range 20 {
						pool.Compute1D(100, func(int) { ran.Add(1) })
					}
				})
			}
			for range 2 {
				all.Go(func() {
					for ran.Load() < int64(round*150) {
						runtime.Gosched()
					}
					assert.NoError(t, pool.Close())
				})
			}
			all.Wait()
			require.EqualValues(t, 3*20*100, ran.Load())
		}
	})
}

// The gap between two loops grows from 0 to 10 µs, so some loops start just as the workers stop
// spinning.
func TestNoWakeUpIsLostAsWorkersFallAsleep(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, spin := range []time.Duration{0, 5 * time.Microsecond} {
			pool := engine.New(3, pp.WithSpin(spin))
			for round := range 1000 {
				testenv.RequireWorks(t, pool)
				for start := time.Now(); time.Since(start) < time.Duration(round)*10*time.Nanosecond; {
					continue
				}
			}
		}
	})
}

func TestLoopsFinishAsGOMAXPROCSChanges(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t, "GOMAXPROCS=8") {
			return
		}
		require.Equal(t, 8, engine.New(0).Threads())
		pool := engine.New(8, pp.WithSpin(time.Hour))
		for _, processors := range []int{8, 1, 3, 1} {
			runtime.GOMAXPROCS(processors)
			assert.Equal(t, processors, engine.New(0).Threads())
			var ran atomic.Int64
			for range 100 {
				pp.LegacyCompute1D(pool, count, &ran, 100)
			}
			require.EqualValues(t, 100*100, ran.Load())
			testenv.RequireWorks(t, pool)
		}
	})
}
