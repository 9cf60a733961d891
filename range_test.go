package pthreadpool_test

import (
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestRangeCoversEachIndexOnceInFewParts(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, n := range []int{0, 1, 2, 3, 7, 8, 100, 193, 1000, 100_003} {
			visits := make([]int, n)
			var parts atomic.Int32
			pool.Range(n, func(start, end int) {
				assert.Less(t, start, end)
				parts.Add(1)
				for i := range visits[start:end] {
					visits[start+i]++
				}
			})
			require.Equal(t, slices.Repeat([]int{1}, n), visits)
			if pool.Threads() == 1 {
				assert.EqualValues(t, min(n, 1), parts.Load())
			}
			assert.LessOrEqual(t, int(parts.Load()), 40*pool.Threads())
		}
	})
}

func TestRangeStartsItsPartsAtWholeVectors(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, c := range []struct{ threads, n, multiple int }{
			{2, 4864, 64}, {2, 4867, 64}, {2, 1024, 64}, {2, 1023, 32}, {2, 192, 8}, {2, 32, 2}, {7, 4864, 64}, {7, 1000, 16}, {1, 1000, 64},
		} {
			pool := engine.New(c.threads).WithContext(t.Context()) // with a context, even one thread gets several parts
			var calls atomic.Int32
			for range 20 {
				pool.Range(c.n, func(start, _ int) {
					calls.Add(1)
					assert.Zero(t, start%c.multiple, "%+v", c)
				})
			}
			assert.GreaterOrEqual(t, int(calls.Load()), 20*2, "even a loop that runs alone has a second part")
		}
	})
}

func TestRangeReachesMaxInt(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		// If the parts fit together with no gap or overlap, the sum of end² - start² over all parts
		// is total².
		var covered, squares atomic.Uint64
		pool.Range(math.MaxInt, func(start, end int) {
			covered.Add(uint64(end - start))
			squares.Add(uint64(end)*uint64(end) - uint64(start)*uint64(start))
		})
		total := uint64(math.MaxInt)
		assert.Equal(t, total, covered.Load())
		assert.Equal(t, total*total, squares.Load())
	})
}

func TestRangeHasTheRulesOfEveryLoop(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		never := func(int, int) { t.Error("a part ran") }
		require.EqualError(t, testenv.PanicOf(func() { pool.Range(-1, never) }), "pthreadpool: n is -1, but must not be negative")
		require.EqualError(t, testenv.PanicOf(func() { pool.Range(0, nil) }), "pthreadpool: kernel is nil")
		assert.Equal(t, "part", testenv.PanicErrorOf(t, func() {
			pool.Range(1000, func(_, end int) {
				if end == 1000 {
					panic("part")
				}
			})
		}).Value)
		testenv.AssertNoAllocations(t, pool, func() { pool.Range(1000, func(int, int) {}, pp.DisableDenormals) })
	})
}
