package profile

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func newPool(t *testing.T, threads int) *pthreadpool.Pool {
	return testenv.Engine{T: t, Kind: pthreadpool.EngineGo}.New(threads)
}

func record(pool *pthreadpool.Pool, work func()) Report {
	recording := Start(pool)
	work()
	return recording.Stop()
}

func callsByShape(report Report) map[string]int64 {
	calls := map[string]int64{}
	for _, loop := range report {
		calls[loop.Shape] += loop.Calls
	}
	return calls
}

// barrier returns a kernel whose calls wait for each other, so that each has a thread of its own.
func barrier(threads int) func(int) {
	var arrived sync.WaitGroup
	arrived.Add(threads)
	return func(int) {
		arrived.Done()
		arrived.Wait()
	}
}

func TestItCountsViewsNestedLoopsAndManyCallers(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		report := record(pool.WithLimit(2), func() {
			var callers sync.WaitGroup
			for range 8 {
				callers.Go(func() {
					pool.Compute1D(5, func(int) { pool.WithContext(t.Context()).Compute1D(100, plain) })
					pool.WithLimit(1).Compute1D(7, plain)
					pool.Compute1D(0, plain)
				})
			}
			callers.Wait()
			engine.New(2).Compute1D(9, plain)
		})
		assert.Equal(t, map[string]int64{"1D 5": 8, "1D 100": 40, "1D 7": 8}, callsByShape(report))
		var shares float64
		for _, loop := range report {
			shares += loop.Share
			assert.LessOrEqual(t, loop.Busy, 1.0)
		}
		assert.InDelta(t, 1, shares, 1e-9)
	})
}

func TestItCountsTheThreadsThatRanTiles(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		report := record(pool, func() { pool.Compute1D(3, barrier(3)) })
		assert.Equal(t, 3.0, report[0].Threads)
	})
}

func TestFewTilesAreJudgedByTheViewsLimit(t *testing.T) {
	pool := newPool(t, 4)
	advice := func(view *pthreadpool.Pool) string {
		return record(pool, func() { view.Compute1D(1, func(int) { time.Sleep(time.Millisecond) }) })[0].Advice
	}
	assert.Contains(t, advice(pool), "1 for 4 threads")
	assert.Contains(t, advice(pool.WithLimit(2)), "1 for 2 threads")
	assert.Empty(t, advice(pool.WithLimit(1)))
}

func TestAWaitForATurnCountsOnlyInTheLoopThatWaited(t *testing.T) {
	pool := newPool(t, 2)
	recording := Start(pool)
	var second sync.WaitGroup
	pthreadpool.LegacyCompute1D(pool, func(int, int) {
		second.Go(func() {
			pthreadpool.LegacyCompute1D(pool, func(int, int) { pthreadpool.LegacyCompute1D(pool, pair, 0, 3) }, 0, 2)
		})
		testenv.AwaitSelecting(t, 1, "awaitTurn")
		time.Sleep(time.Millisecond)
	}, 0, 1)
	second.Wait()
	rows := recording.recorder.stop()
	require.Len(t, rows, 3)
	for _, r := range rows {
		assert.Equal(t, r.description.Axes[0].Range == 2, r.turnWait >= time.Millisecond)
	}
}

func TestFailuresPassThroughAndGetNoAdvice(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		recording := Start(pool)
		panicked := testenv.PanicErrorOf(t, func() { pool.Compute1D(8, func(int) { panic("a kernel's") }) })
		assert.Equal(t, "a kernel's", panicked.Value)
		err := pool.For(t.Context(), []pthreadpool.Dim{pthreadpool.Untiled(9)}, func(pthreadpool.Tile) error { return context.Canceled })
		require.ErrorIs(t, err, context.Canceled)
		assert.False(t, testenv.Returns(func() { pool.Compute1D(1, func(int) { runtime.Goexit() }) }))

		report := recording.Stop()
		assert.Equal(t, map[string]int64{"1D 8": 1, "For 9": 1}, callsByShape(report))
		assert.Empty(t, report[0].Advice+report[1].Advice)
		assert.NotContains(t, report.String(), "NaN")
		assert.Equal(t, recording.recorder.begun.Load(), recording.recorder.ended.Load())
	})
}

func TestEverNewShapesShareARow(t *testing.T) {
	pool := newPool(t, 2)
	recording := Start(pool)
	for n := range 2000 {
		pool.Range(n+1, pair)
	}
	pool.Range(1, pair)
	calls := callsByShape(recording.Stop())
	assert.Len(t, recording.recorder.rows, maxShapes+1)
	assert.EqualValues(t, 2, calls["Range 1"])
	assert.EqualValues(t, 2000-maxShapes, calls["Range, other shapes"])
}

func TestRecordingsOverlapAndStopTwice(t *testing.T) {
	pool := newPool(t, 2)
	first := Start(pool)
	pool.Compute1D(1, plain)
	second := Start(pool)
	pool.Compute1D(2, plain)
	report := first.Stop()
	pool.Compute1D(3, plain)
	assert.Equal(t, map[string]int64{"1D 1": 1, "1D 2": 1}, callsByShape(report))
	assert.Equal(t, report, first.Stop())
	assert.Equal(t, map[string]int64{"1D 2": 1, "1D 3": 1}, callsByShape(second.Stop()))
	assert.EqualValues(t, 2, first.recorder.begun.Load(), "a stopped recording sees no more loops")
}

func TestALoopThatOutlastsTheRecordingIsLeftOut(t *testing.T) {
	pool := newPool(t, 2)
	recording := Start(pool)
	pool.Compute1D(4, func(int) { recording.Stop() })
	assert.Empty(t, recording.Stop())
}

func TestNothingIsRecordedWithoutAPool(t *testing.T) {
	for _, pool := range []*pthreadpool.Pool{nil, {}} {
		assert.Equal(t, "no loops were recorded\n", record(pool, func() { pool.Compute1D(4, plain) }).String())
	}
	assert.Empty(t, (*Recording)(nil).Stop())
	assert.Empty(t, new(Recording).Stop())
}

func TestItRecordsInABubble(t *testing.T) {
	pool := newPool(t, 2)
	synctest.Test(t, func(t *testing.T) {
		report := record(pool, func() { pool.Compute1D(4, func(int) { time.Sleep(time.Second) }) })
		assert.Equal(t, 4*time.Second, report[0].Time)
		assert.Equal(t, 1e9, report[0].TileNanoseconds)
	})
}

func TestItRecordsThePoolsOfCheck(t *testing.T) {
	pooltest.Check(t, func(pool *pthreadpool.Pool) []int {
		defer Start(pool).Stop()
		out := make([]int, 2)
		pool.Compute1D(len(out), func(i int) { out[i] = i })
		return out
	})
}

func TestAFewCallsRunOnOneThreadWithTheLoopsInsideThem(t *testing.T) {
	pool := newPool(t, 2)
	var serial []int
	report := record(pool, func() {
		for number := 1; number <= 20; number++ {
			var helped atomic.Bool
			slow := func(tile pthreadpool.Tile) error { //nolint:unparam // For asks for this signature
				helped.CompareAndSwap(false, tile.Thread > 0)
				time.Sleep(100 * time.Microsecond)
				return nil
			}
			dims := []pthreadpool.Dim{pthreadpool.Untiled(4)}
			require.NoError(t, pool.For(t.Context(), dims, func(tile pthreadpool.Tile) error {
				return errors.Join(slow(tile), pool.For(t.Context(), dims, slow))
			}))
			if !helped.Load() {
				serial = append(serial, number)
			}
		}
	})
	assert.Subset(t, serial, []int{4, 8, 16})
	for _, loop := range report {
		assert.Positive(t, loop.SpeedUp)
	}
}

func TestASectionIsNotAdvisedInsideOneOrAfterALongPause(t *testing.T) {
	pool := testenv.Engine{T: t, Kind: pthreadpool.EngineGo}.New(2, pthreadpool.WithSpin(0))
	sleeps := func(pause time.Duration) int64 {
		recording := Start(pool)
		for range 3 {
			time.Sleep(pause)
			pool.Compute1D(4, func(int) { time.Sleep(10 * time.Microsecond) })
		}
		recording.Stop()
		return recording.recorder.stop()[0].asleep.calls
	}
	assert.Zero(t, sleeps(20*time.Millisecond))
	pool.Section(func() { assert.Zero(t, sleeps(time.Millisecond)) })
}
