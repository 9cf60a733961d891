package pthreadpool_test

import (
	"context"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// partsOf returns the start and the end of each part, by its number.
func partsOf(t *testing.T, pool *pp.Pool, n, grain int) [][2]int {
	parts := make([][2]int, pool.Threads())
	pool.Split(n, grain, func(part, start, end int) {
		assert.Zero(t, parts[part], "a part ran twice")
		assert.Less(t, start, end)
		parts[part] = [2]int{start, end}
	})
	unused := slices.Index(parts, [2]int{})
	if unused >= 0 {
		return parts[:unused]
	}
	return parts
}

func TestSplitMakesEqualPartsOfWholeGrains(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, n := range []int{1, 2, 7, 64, 100, 4097, math.MaxInt} {
			for _, grain := range []int{1, 3, 64, 100, math.MaxInt - 1, math.MaxInt} {
				parts, grains := partsOf(t, pool, n, grain), (n-1)/grain+1
				require.Len(t, parts, min(grains, pool.Threads()))
				covered := 0
				for _, part := range parts {
					require.Equal(t, covered, part[0])
					assert.Zero(t, part[0]%grain)
					extraGrains := (part[1]-part[0]-1)/grain + 1 - grains/len(parts)
					assert.Contains(t, []int{0, 1}, extraGrains)
					covered = part[1]
				}
				assert.Equal(t, n, covered)
			}
		}
	})
}

func TestSplitsPartsDependOnThreadsAndNotOnTheWorkersThatCome(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, want := engine.New(3), [][2]int{{0, 4}, {4, 8}, {8, 14}}
		assert.Equal(t, want, partsOf(t, pool, 14, 4))
		assert.Equal(t, [][2]int{{0, 8}, {8, 14}}, partsOf(t, pool.WithLimit(2), 14, 4))
		require.NoError(t, pool.SetActiveThreads(1))
		assert.Equal(t, want, partsOf(t, pool, 14, 4))
		require.NoError(t, pool.Close())
		assert.Equal(t, want, partsOf(t, pool, 14, 4))
	})
}

func TestSplitRunsItsPartsAtOnceButASingleGrainOnTheCaller(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		assert.Equal(t, [][2]int{{0, 64}}, partsOf(t, pool, 64, 64))
		assert.Equal(t, pool.Stats().Loops, pool.Stats().SerialLoops)

		overlap := testenv.NewOverlap(pool.Threads())
		pool.Split(1000, 8, func(_, _, _ int) { overlap.Tile() })
		assert.Equal(t, pool.Threads(), overlap.Most())
	})
}

func TestSplitHasTheRulesOfEveryLoop(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		never := func(_, _, _ int) { t.Error("a part ran") }
		require.EqualError(t, testenv.PanicOf(func() { pool.Split(-1, 1, never) }), "pthreadpool: n is -1, but must not be negative")
		require.EqualError(t, testenv.PanicOf(func() { pool.Split(0, 0, never) }), "pthreadpool: grain is 0, but must be at least 1")
		require.EqualError(t, testenv.PanicOf(func() { pool.Split(9, -2, never) }), "pthreadpool: grain is -2, but must be at least 1")
		require.EqualError(t, testenv.PanicOf(func() { pool.Split(0, 1, nil) }), "pthreadpool: kernel is nil")
		pool.Split(0, 1, never)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		pool.WithContext(ctx).Split(100, 1, never)
		assert.Equal(t, "part", testenv.PanicErrorOf(t, func() { pool.Split(100, 1, func(_, _, _ int) { panic("part") }) }).Value)
		testenv.AssertNoAllocations(t, pool, func() { pool.Split(1000, 8, func(_, _, _ int) {}, pp.DisableDenormals) })
	})
}

func TestTheCallerOfSplitStartsOnALargestPart(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, c := range []struct{ threads, n, grain, largest int }{{2, 3, 1, 1}, {2, 4, 1, 0}, {2, 17, 8, 1}, {3, 8, 1, 1}, {3, 9, 4, 0}} {
			var parts sync.WaitGroup
			parts.Add(c.threads)
			caller := goroutineName()
			engine.New(c.threads).Split(c.n, c.grain, func(part, _, _ int) {
				parts.Done()
				parts.Wait()
				assert.Equal(t, part == c.largest, goroutineName() == caller, "%+v", c)
			})
		}
	})
}

func goroutineName() string {
	name, _, _ := strings.Cut(string(debug.Stack()), "[")
	return name
}
