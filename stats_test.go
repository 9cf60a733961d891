package pthreadpool_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestStatsCountEveryKindOfLoopOnAnyView(t *testing.T) {
	eachEngineAndKind(t, 3, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		for threads, wantSerial := range map[int]uint64{1: 1, 2: 0} {
			view := pool.WithLimit(threads).WithContext(t.Context())
			before, overlap := pool.Stats(), testenv.NewOverlap(threads)
			kind.issue(view, 10, func(int) {
				overlap.Tile()
				assert.Equal(t, 1, pool.Stats().RunningLoops)
			})
			for _, after := range []pp.Stats{pool.Stats(), view.Stats()} {
				assert.Equal(t, before.Loops+1, after.Loops)
				assert.Equal(t, before.SerialLoops+wantSerial, after.SerialLoops)
				assert.Zero(t, after.RunningLoops)
				assert.Len(t, after.TilesByThread, 3)
			}
		}
	})
}

func TestStatsCountOverlappingNestedAndFailedLoops(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, release := engine.New(3), make(chan struct{})
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() { pool.Do(func() { pool.Compute1D(2, func(int) { <-release }) }) })
		}
		testenv.Await(t, "all loops run", func() bool { return pool.Stats().RunningLoops == 20 })
		close(release)
		callers.Wait()
		for _, tiles := range []int{1, 10} {
			require.Panics(t, func() { pool.Compute1D(tiles, func(int) { panic("kernel") }) })
			pool.WithContext(endedContext()).Compute1D(tiles, func(int) {})
		}
		assert.Zero(t, pool.Stats().RunningLoops)
	})
}

func TestALoopThatNoWorkerJoinsCountsAsSerial(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		var bothDone sync.WaitGroup
		bothDone.Add(2)
		testenv.OnEveryThread(pool, func(int) {
			pool.Compute1D(10, func(int) {})
			bothDone.Done()
			bothDone.Wait()
		})
		assert.EqualValues(t, 3, pool.Stats().Loops)
		assert.EqualValues(t, 2, pool.Stats().SerialLoops)
	})
}

// This test checks only bounds that hold however slow the machine is.
func TestStatsAccountForTheWorkersTime(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		const workers, pause = 2, 5 * time.Millisecond
		start := time.Now()
		pool := engine.New(workers + 1)
		testenv.OnEveryThread(pool, func(int) {
			time.Sleep(pause)
			assert.GreaterOrEqual(t, pool.Stats().Busy, pause, "a tile that is running counts")
		})
		var idle pp.Stats
		testenv.Await(t, "only Asleep grows", func() bool {
			before := pool.Stats()
			time.Sleep(pause)
			idle = pool.Stats()
			return idle.Busy == before.Busy && idle.Asleep-before.Asleep >= workers*pause
		})
		assert.GreaterOrEqual(t, idle.Busy, workers*pause)
		assert.Positive(t, idle.Spinning)

		require.NoError(t, pool.Close())
		closed := pool.Stats()
		assert.LessOrEqual(t, closed.Busy+closed.Spinning+closed.Asleep, workers*time.Since(start))
		assert.Equal(t, closed, pool.Stats())
	})
}

// If a counter fell, a monitoring system would conclude that the program had restarted.
func TestStatsNeverFall(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(4)
		var last pp.Stats
		for round := range 2000 {
			if round%10 == 0 {
				pool.Compute1D(10, func(int) {})
			}
			now := pool.Stats()
			require.GreaterOrEqual(t, now.Busy, last.Busy)
			require.GreaterOrEqual(t, now.Spinning, last.Spinning)
			require.GreaterOrEqual(t, now.Asleep, last.Asleep)
			last = now
		}
	})
}
