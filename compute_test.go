package pthreadpool_test

import (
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

func eachPoolAndShape(t *testing.T, test func(t *testing.T, pool *pp.Pool, s shape)) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		eachShape(t, func(t *testing.T, s shape) { test(t, pool, s) })
	})
}

func TestEveryTileRunsOnceWithinBoundsAndClipped(t *testing.T) {
	cases := []dims{
		someDims,
		{[4]int{1, 1, 1, 1}, [4]int{1, 1, 1, 1}},
		{[4]int{2, 1, 1, 1}, [4]int{1, 1, 1, 1}},
		{[4]int{6, 4, 2, 2}, [4]int{3, 2, 1, 2}},
		{[4]int{3, 5, 2, 3}, [4]int{9, 9, 9, math.MaxInt}},
		{[4]int{331, 1, 3, 1}, [4]int{2, 5, 1, 1}},
	}
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		for _, d := range cases {
			require.Equal(t, s.serialTiles(d), sorted(s.record(pool, d)), "%v", d)
		}
	})
}

// The counts are not atomic, so the race detector also checks that each loop's writes happen before
// its return.
func TestRepeatedLoopsSeeEachOthersWrites(t *testing.T) {
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		var counts [13][7][5][4]int
		issue := s.bind(func(b box) { counts[b.start[0]][b.start[1]][b.start[2]][b.start[3]]++ })
		tiles := s.serialTiles(someDims)
		for round := 1; round <= 50; round++ {
			issue(pool, someDims)
			for _, b := range tiles {
				got := counts[b.start[0]][b.start[1]][b.start[2]][b.start[3]]
				if got != round { // require is too slow to call for every tile
					require.Equal(t, round, got, "tile %v", b)
				}
			}
		}
	})
}

func TestSerialPoolsRunInOrderOnTheCaller(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		closed := engine.New(3)
		require.NoError(t, closed.Close())
		eachShape(t, func(t *testing.T, s shape) {
			for _, pool := range []*pp.Pool{nil, {}, engine.New(1), closed} {
				var boxes []box // unguarded, so a second thread would be a race
				s.bind(func(b box) { boxes = append(boxes, b) })(pool, someDims)
				require.Equal(t, s.serialTiles(someDims), boxes)
			}
		})
	})
}

func TestTilesAreStolenFromAStalledThread(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, threads := range []int{2, 7} {
			pool := engine.New(threads)
			eachShape(t, func(t *testing.T, s shape) {
				tiles := s.serialTiles(someDims)
				shares := min(threads, len(tiles))
				// The tile that stalls is first the one that the caller starts on, and then the one
				// that worker 1 starts on.
				for _, stalled := range []box{tiles[0], tiles[(len(tiles)+shares-1)/shares]} {
					var others sync.WaitGroup
					others.Add(len(tiles) - 1)
					var started atomic.Bool
					s.bind(func(b box) {
						if b == stalled {
							started.Store(true)
							others.Wait()
							return
						}
						// The caller waits until the stalled tile has started. Otherwise it could
						// steal that tile, and the worker would never stall.
						for b == tiles[0] && !started.Load() {
							runtime.Gosched()
						}
						others.Done()
					})(pool, someDims)
					assert.True(t, started.Load())
				}
			})
		}
	})
}

func TestEmptyRangeMakesNoCall(t *testing.T) {
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		for n := range s.rank {
			d := dims{[4]int{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}, [4]int{1, 1, 1, 1}}
			d.ranges[n] = 0
			require.Empty(t, s.record(pool, d))
			d.tiles = [4]int{}
			require.Empty(t, s.record(pool, d))
		}
	})
}

func TestBadArgumentPanicsBeforeAnyTileAndIsNamed(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, s := range shapes {
			rejects := func(d dims, visit func(box), message string) {
				err := testenv.PanicOf(func() { s.bind(visit)(pool, d) })
				require.Error(t, err, s.name)
				require.Regexp(t, "^pthreadpool: .*"+message, err.Error(), s.name)
			}
			never := func(box) { t.Error("a tile ran") }
			rejects(someDims, nil, "kernel.* is nil")
			for n, letter := range "IJKL"[:s.rank] {
				d := someDims
				d.ranges[n] = -1
				rejects(d, never, "range"+string(letter)+" is -1")
				d = someDims
				if s.tiled {
					d.tiles[n] = 0
					rejects(d, never, "tile"+string(letter)+" is 0")
					d.tiles[n] = -2
					rejects(d, never, "tile"+string(letter)+" is -2")
				}
				d = someDims
				if n > 0 {
					d.ranges[n] = math.MaxInt
					rejects(d, never, "range"+string(letter)+" .*overflow")
				}
			}
			require.Len(t, s.record(pool, someDims), len(s.serialTiles(someDims)), "the pool lives on")
		}
	})
}

func TestRangesNearMaxIntAreCoveredExactly(t *testing.T) {
	const most = math.MaxInt
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		if s.tiled {
			d := dims{[4]int{most, most - 1, most, 3}, [4]int{most/5 + 1, most/2 + 1, most - 1, most}}
			require.Equal(t, s.serialTiles(d), sorted(s.record(pool, d)))
		}
	})
}

func TestLoopsAllocateNothing(t *testing.T) {
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		issue := s.bind(func(box) {})
		flags := []pp.Flags{pp.DisableDenormals}
		large := dims{[4]int{50, 9, 3, 2}, [4]int{1, 1, 1, 1}}
		testenv.AssertNoAllocations(t, pool, func() {
			issue(pool, someDims)
			pool.Section(func() { issue(pool, large, flags...) })
		})
	})
}

// In the test above, a loop may end before any worker joins it. Here the two tiles of each loop
// wait for each other, so the worker takes part in all of them.
func TestWorkersAllocateNothing(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t) {
			return
		}
		pool := engine.New(2)
		var arrived atomic.Int32
		meet := func(int) {
			for arrived.Add(1); arrived.Load()%2 != 0; {
				runtime.Gosched()
			}
		}
		// The runtime itself allocates now and then, for a new thread or for its caches. So the
		// test asks only that some batch has no allocation. If even one loop in a hundred
		// allocated, every batch would have one.
		const batches, loops = 30, 200
		var mallocs []uint64
		var before, after runtime.MemStats
		for range batches {
			runtime.ReadMemStats(&before)
			for range loops {
				pool.Compute1D(2, meet)
			}
			runtime.ReadMemStats(&after)
			mallocs = append(mallocs, after.Mallocs-before.Mallocs)
		}
		assert.Contains(t, mallocs, uint64(0))
		assert.EqualValues(t, batches*loops, pool.Stats().TilesByThread[1])
	})
}

func TestLegacyArgumentsOfManyTypesAllocateNothing(t *testing.T) {
	type byValue struct {
		sum   *atomic.Int64
		scale [4]int64
	}
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		sum, runs := new(atomic.Int64), 0
		testenv.AssertNoAllocations(t, pool, func() {
			runs++
			pp.LegacyCompute1D(pool, func(a byValue, i int) { a.sum.Add(a.scale[i]) }, byValue{sum, [4]int64{1, 2, 3, 4}}, 4)
			pp.LegacyCompute1D(pool, func(sum *atomic.Int64, _ int) { sum.Add(100) }, sum, 4)
		})
		assert.EqualValues(t, runs*410, sum.Load())
	})
}
