package integration

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clock"
	"github.com/pthreadpool/pthreadpool/internal/race"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// These tests count wake-ups and loops, and time nothing. A slow machine only makes them wait longer.

func beBusyFor(length time.Duration) {
	for start := clock.Now(); clock.Now()-start < length; {
		continue
	}
}

// awaitNoWakeUps waits until loop has run many times in a row without waking a worker.
func awaitNoWakeUps(t *testing.T, pool *pp.Pool, loop func()) {
	t.Helper()
	testenv.Await(t, "the loops wake no worker", func() bool {
		for range 20 { // the pool learns from these
			loop()
		}
		before := pool.Stats()
		for range 20 {
			loop()
		}
		after := pool.Stats()
		return after.WakeUps == before.WakeUps && after.Spinning == before.Spinning && after.Busy == before.Busy
	})
}

// keepCalling calls work again and again on another goroutine, until the test ends.
func keepCalling(t *testing.T, work func()) {
	var stop atomic.Bool
	var done sync.WaitGroup
	done.Go(func() {
		for !stop.Load() {
			work()
		}
	})
	t.Cleanup(func() {
		stop.Store(true)
		done.Wait()
	})
}

func TestCallersThatFillTheProcessorsWakeNoWorkerButALongLoopDoes(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(4)
		loop := func() { pool.Compute1D(16, func(int) { beBusyFor(5 * time.Microsecond) }) }
		keepCalling(t, loop)
		awaitNoWakeUps(t, pool, loop)
		testenv.RequireWorks(t, pool)
	}, "GOMAXPROCS=2")
}

// shapes run a loop of 64 items in each way that has blocks of its own kind.
var shapes = map[string]func(pool *pp.Pool, item func(i int)){
	"Compute1D": func(pool *pp.Pool, item func(int)) { pool.Compute1D(64, item) },
	"Range": func(pool *pp.Pool, item func(int)) {
		pool.Range(64, func(start, end int) {
			for i := start; i < end; i++ {
				item(i)
			}
		})
	},
	"For": func(pool *pp.Pool, item func(int)) {
		_ = pool.For(context.Background(), []pp.Dim{pp.Untiled(64)}, func(tile pp.Tile) error {
			item(tile.Start[0])
			return nil
		})
	},
}

// needShortLoops skips the test where even an empty loop takes as long as a worker takes to wake.
func needShortLoops(t *testing.T) {
	testenv.NeedHost(t, "no loop is short")
	if race.Enabled {
		t.Skip("with the race detector, no loop after a pause is short")
	}
}

func TestASparseShortLoopWakesNoWorkerUntilItTurnsOutSlow(t *testing.T) {
	needShortLoops(t)
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		for name, loop := range shapes {
			pool := engine.New(2)
			awaitNoWakeUps(t, pool, func() {
				time.Sleep(time.Millisecond)
				loop(pool, func(int) {})
			})
			time.Sleep(time.Millisecond)
			var runs [64]atomic.Int32
			overlap := testenv.NewOverlap(2)
			loop(pool, func(i int) {
				runs[i].Add(1)
				if i == 0 {
					time.Sleep(time.Millisecond)
				} else if i >= 16 { // past the first block
					overlap.Tile()
				}
			})
			for i := range runs {
				require.EqualValues(t, 1, runs[i].Load(), "%s, item %d", name, i)
			}
		}
	})
}

func TestASparseShortLoopStillStopsAndPanics(t *testing.T) {
	needShortLoops(t)
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		tiles, atFifth := 0, func() {}
		loop := func(pool *pp.Pool) {
			time.Sleep(time.Millisecond)
			pool.Compute1D(64, func(i int) {
				if i == 4 {
					atFifth()
				}
			})
		}
		ctx, cancel := context.WithCancel(t.Context())
		for _, end := range []func(){func() { panic("kernel") }, runtime.Goexit, cancel} {
			atFifth = func() {}
			awaitNoWakeUps(t, pool, func() { loop(pool) })
			tiles, atFifth = tilesOf(pool), end
			testenv.Returns(func() { _ = testenv.PanicOf(func() { loop(pool.WithContext(ctx)) }) })
			assert.Less(t, tilesOf(pool)-tiles, 64)
			assert.Zero(t, pool.Stats().RunningLoops)
		}
		testenv.RequireWorks(t, pool)
	})
}

func tilesOf(pool *pp.Pool) (tiles int) {
	for _, count := range pool.Stats().TilesByThread {
		tiles += int(count)
	}
	return tiles
}

// Go preempts a goroutine only after 10 ms, which would be 100 of these steps.
func TestEveryKindOfLoopGivesWayToOtherGoroutines(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		var steps atomic.Int32
		step := func(int) {
			beBusyFor(100 * time.Microsecond)
			steps.Add(1)
		}
		for name, loop := range map[string]func(){
			"short loops":  func() { pool.Compute1D(2, step) },
			"Legacy loops": func() { pp.LegacyCompute1D(pool, func(_, i int) { step(i) }, 0, 2) },
			"both in turn": func() {
				pool.Compute1D(2, step)
				pp.LegacyCompute1D(pool, func(_, i int) { step(i) }, 0, 2)
			},
			"few long tiles": func() {
				pool.Compute1D(16, func(i int) {
					for range 10 {
						step(i)
					}
				})
			},
			"one long loop": func() { pool.Compute1D(300, step) },
		} {
			t.Run(name, func(t *testing.T) {
				keepCalling(t, loop)
				testenv.Await(t, "ten sleeps in a row end soon", func() bool {
					for range 10 {
						before := steps.Load()
						time.Sleep(time.Millisecond)
						if steps.Load()-before > 60 {
							return false
						}
					}
					return true
				})
			})
		}
	}, "GOMAXPROCS=1")
}
