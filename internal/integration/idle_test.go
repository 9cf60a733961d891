package integration

import (
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func awaitSleepers(t *testing.T, want int) {
	t.Helper()
	testenv.Await(t, "the workers sleep", func() bool { return testenv.SleepingWorkers() == want })
}

func TestIdleWorkersSleep(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(4)
		testenv.RequireWorks(t, pool)
		awaitSleepers(t, 3)
		before := pool.Stats().WakeUps
		testenv.RequireWorks(t, pool)
		assert.EqualValues(t, 3, pool.Stats().WakeUps-before)
	})
}

func TestYieldWorkersCutsTheSpinShort(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2, pp.WithSpin(time.Hour))
		testenv.OnEveryThread(pool, func(int) {}, pp.YieldWorkers)
		awaitSleepers(t, 1)
	})
}

func TestAllPoolsTogetherLeaveAProcessorFree(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		for range 3 {
			testenv.RequireWorks(t, engine.New(3, pp.WithSpin(time.Hour)))
		}
		testenv.Await(t, "at most one worker spins", func() bool { return testenv.SleepingWorkers() >= 5 })
	}, "GOMAXPROCS=2")
}

func TestASmallLoopWakesOnlyTheWorkersItCanUse(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(48)
		awaitSleepers(t, 47)
		var arrived sync.WaitGroup
		arrived.Add(4)
		pool.Compute1D(4, func(int) {
			arrived.Done()
			arrived.Wait()
		})
		awaitSleepers(t, 47)
		assert.EqualValues(t, 3, pool.Stats().WakeUps)
	})
}

func TestAWorkerThatGivesWayWakesNoOther(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(8, pp.WithSpin(0))
		awaitSleepers(t, 7)
		pool.WithLimit(2).Compute1D(20, func(int) { time.Sleep(3 * time.Millisecond) }) // longer than a worker goes without giving way
		assert.EqualValues(t, 1, pool.Stats().WakeUps)
	})
}

func TestASectionThatBlocksLetsWorkersSleep(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2, pp.WithSpin(0))
		pool.Section(func() {
			testenv.RequireWorks(t, pool)
			awaitSleepers(t, 1)
			testenv.RequireWorks(t, pool)
		})
	})
}

func TestRepeatedLoopsStartEachThreadOnTheSameIndex(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(4)
		pool.Section(func() {
			for range 20 {
				var first [4]sync.Once
				var starts [4]int
				var arrived sync.WaitGroup
				arrived.Add(4)
				require.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Untiled(400)}, func(tile pp.Tile) error {
					first[tile.Thread].Do(func() {
						starts[tile.Thread] = tile.Start[0]
						arrived.Done()
						arrived.Wait()
					})
					return nil
				}))
				require.Equal(t, [4]int{0, 100, 200, 300}, starts)
			}
		})
	})
}

func TestAnIdlePoolKeepsNothingAlive(t *testing.T) {
	type data [1 << 10]int
	uses := map[string]func(*pp.Pool, *data){
		"kernel":   func(p *pp.Pool, d *data) { testenv.OnEveryThread(p, func(i int) { d[i]++ }) },
		"argument": func(p *pp.Pool, d *data) { pp.LegacyCompute1D(p, func(d *data, i int) { d[i]++ }, d, len(d)) },
		"panic": func(p *pp.Pool, d *data) {
			_ = testenv.PanicOf(func() { testenv.OnEveryThread(p, func(int) { panic(d) }) })
		},
	}
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for name, use := range uses {
			d := new(data)
			reference := weak.Make(d)
			use(pool, d)
			testenv.Await(t, "the "+name+" is collected", func() bool {
				runtime.GC()
				return reference.Value() == nil
			})
		}
	})
}
