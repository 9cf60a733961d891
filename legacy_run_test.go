package pthreadpool_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func ExampleLegacyRun() {
	pool := pp.LegacyCreate(3)
	defer pp.LegacyDestroy(pool)

	sums := make([]int, pool.Threads())
	pp.LegacyRun(pool, func(sums []int, thread, i int) { sums[thread] += i }, sums, 8)
	fmt.Println(sums)
	// Output: [3 12 13]
}

func itemsByThread(pool *pp.Pool, rangeI int) [][]int {
	items := make([][]int, pool.Threads())
	pp.LegacyRun(pool, func(items [][]int, thread, i int) { items[thread] = append(items[thread], i) }, items, rangeI)
	return items
}

func TestLegacyRunGivesEachThreadItsItemsInOrder(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, pool := range []*pp.Pool{pool, pool.WithLimit(3)} {
			for _, rangeI := range []int{0, 1, 2, 6, 7, 8, 15, 1000} {
				want, each := make([][]int, pool.Threads()), (rangeI+pool.Threads()-1)/pool.Threads()
				for i := range rangeI {
					want[i/each] = append(want[i/each], i)
				}
				assert.Equal(t, want, itemsByThread(pool, rangeI))
			}
		}
	})
}

func TestLegacyRunDependsOnThreadsAlone(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, want := engine.New(4), [][]int{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9}}
		pp.LegacyCompute1D(pool, func(int, int) { assert.Equal(t, want, itemsByThread(pool, 10), "nested") }, 0, 4)
		require.NoError(t, pool.SetActiveThreads(2))
		assert.Equal(t, want, itemsByThread(pool, 10), "with fewer active")
		require.NoError(t, pool.Close())
		assert.Equal(t, want, itemsByThread(pool, 10), "closed")
	})
}

// These loops have far too many items to finish, so the test hangs unless they are stopped.
func TestLegacyRunStopsBetweenItems(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		stopOnceAllRun := func(pool *pp.Pool, stop func()) {
			var arrived sync.WaitGroup
			arrived.Add(pool.Threads())
			each := (math.MaxInt-1)/pool.Threads() + 1
			pp.LegacyRun(pool, func(_, thread, i int) {
				if i == thread*each {
					arrived.Done()
					arrived.Wait()
					if thread == 0 {
						stop()
					}
				}
				runtime.Gosched()
			}, 0, math.MaxInt)
		}
		failure := errors.New("failure")
		require.ErrorIs(t, testenv.PanicOf(func() { stopOnceAllRun(pool, func() { panic(failure) }) }), failure)

		ctx, cancel := context.WithCancel(t.Context())
		stopOnceAllRun(pool.WithContext(ctx), cancel)
		assert.Equal(t, make([][]int, pool.Threads()), itemsByThread(pool.WithContext(ctx), 10))
	})
}

func TestLegacyRunTakesTurns(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		var inside atomic.Int32
		alone := func(int, int) {
			assert.EqualValues(t, 1, inside.Add(1))
			runtime.Gosched()
			inside.Add(-1)
		}
		testenv.OnManyThreads(4, func() {
			for range 200 {
				pp.LegacyRun(pool, func(_, _, _ int) { alone(0, 0) }, 0, 1)
				pp.LegacyCompute1D(pool, alone, 0, 1)
			}
		})
	})
}

func TestLegacyRunObeysFlagsAndAllocatesNothing(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		halve := func(values []float32, _, i int) { values[i] /= 2 }
		want, got := []float32{0x1p-126}, []float32{0x1p-126}
		pp.LegacyCompute1D(pool, func(values []float32, i int) { halve(values, 0, i) }, want, 1, pp.DisableDenormals)
		pp.LegacyRun(pool, halve, got, 1, pp.DisableDenormals)
		assert.Equal(t, want, got)

		values := make([]float32, 100)
		testenv.AssertNoAllocations(t, pool, func() { pp.LegacyRun(pool, halve, values, len(values)) })
	})
}

func TestLegacyRunNamesABadArgument(t *testing.T) {
	require.ErrorContains(t, testenv.PanicOf(func() { pp.LegacyRun(nil, nil, 0, 1) }), "function")
	require.ErrorContains(t, testenv.PanicOf(func() { itemsByThread(nil, -1) }), "rangeI is -1")
}
