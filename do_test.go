package pthreadpool_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestDoNamesANilTaskBeforeAnyRuns(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		require.ErrorContains(t, testenv.PanicOf(func() { pool.Do(func() { t.Error("a task ran") }, nil) }), "tasks[1] is nil")
		pool.Do()
	})
}

func TestDoRunsEachTaskOnceAndSeriallyInOrder(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var clock atomic.Int32
		var ranAt [5]int32
		task := func(n int) func() { return func() { ranAt[n] += clock.Add(1) } }
		pool.Do(task(0), task(1), task(2), task(3), task(4))
		if pool.Threads() > 1 {
			slices.Sort(ranAt[:])
		}
		assert.Equal(t, [5]int32{1, 2, 3, 4, 5}, ranAt)
	})
}

func forkInTwo(pool *pp.Pool, depth int, leaf func()) {
	if depth == 0 {
		leaf()
		return
	}
	half := func() { forkInTwo(pool, depth-1, leaf) }
	pool.Do(half, half)
}

func TestNestedDoReachesEveryThread(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		overlap := testenv.NewOverlap(pool.Threads())
		forkInTwo(pool, 5, overlap.Tile)
		assert.Equal(t, pool.Threads(), overlap.Most())

		var leaves atomic.Int32
		forkInTwo(pool, 12, func() { leaves.Add(1) })
		assert.EqualValues(t, 1<<12, leaves.Load())

		assert.Equal(t, "leaf", testenv.PanicErrorOf(t, func() { forkInTwo(pool, 5, func() { panic("leaf") }) }).Value)
		testenv.RequireWorks(t, pool)
	})
}

func TestDoRecursesDeeplyOnEitherSide(t *testing.T) {
	const depth = 12_000
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, threads := range []int{2, 8} {
			for side := range 2 {
				pool := engine.New(threads)
				var leaves atomic.Int32
				var recurse func(left int)
				recurse = func(left int) {
					if left == 0 {
						return
					}
					tasks := slices.Repeat([]func(){func() { leaves.Add(1) }}, 2)
					tasks[side] = func() { recurse(left - 1) }
					pool.Do(tasks...)
				}
				recurse(depth)
				assert.EqualValues(t, depth, leaves.Load())
			}
		}
	})
}
