package pthreadpool_test

import (
	"context"
	"math"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// loopKind is one way to run a loop. Its issue function runs a loop over n items, where n is even.
// Each call of the kernel calls tile with the number of items that it covers.
type loopKind struct {
	name  string
	issue func(p *pp.Pool, n int, tile func(items int))
}

func loopKinds() []loopKind {
	forOn := func(dim func(n, tile int) pp.Dim) func(*pp.Pool, int, func(int)) {
		return func(p *pp.Pool, n int, tile func(int)) {
			_ = p.For(context.Background(), []pp.Dim{dim(n, 1)}, func(t pp.Tile) error {
				tile(t.Size[0])
				return nil
			})
		}
	}
	kinds := []loopKind{
		{"For", forOn(pp.Tiled)},
		{"Dynamic", forOn(pp.Dynamic)},
		{"Range", func(p *pp.Pool, n int, tile func(int)) { p.Range(n, func(start, end int) { tile(end - start) }) }},
		{"Do", func(p *pp.Pool, n int, tile func(int)) { p.Do(slices.Repeat([]func(){func() { tile(1) }}, n)...) }},
		{"LegacyRun", func(p *pp.Pool, n int, tile func(int)) { pp.LegacyRun(p, func(_, _, _ int) { tile(1) }, 0, n) }},
		{"Reduce", func(p *pp.Pool, n int, tile func(int)) {
			pp.Reduce(p, n, 1, 0, func(_, size int) int { tile(size); return 0 }, add)
		}},
	}
	for _, s := range shapes {
		kinds = append(kinds, loopKind{s.name, func(p *pp.Pool, n int, tile func(int)) {
			d := dims{[4]int{2, 1, 1, 1}, [4]int{1, 1, 1, 1}}
			d.ranges[s.rank-1] *= n / 2
			s.bind(func(box) { tile(1) })(p, d)
		}})
	}
	return kinds
}

func eachEngineAndKind(t *testing.T, threads int, test func(t *testing.T, pool *pp.Pool, kind loopKind)) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(threads)
		for _, kind := range loopKinds() {
			t.Run(kind.name, func(t *testing.T) { test(t, pool, kind) })
		}
	})
}

func (k loopKind) itemsRun(p *pp.Pool, n int) int {
	var total atomic.Int64
	k.issue(p, n, func(items int) { total.Add(int64(items)) })
	return int(total.Load())
}

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func TestALimitIsReachedAndNeverPassed(t *testing.T) {
	eachEngineAndKind(t, 6, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		for _, limit := range []int{1, 2, 5} {
			overlap := testenv.NewOverlap(limit)
			var total atomic.Int64
			kind.issue(pool.WithLimit(limit), 20, func(items int) {
				overlap.Tile()
				total.Add(int64(items))
			})
			assert.Equal(t, limit, overlap.Most())
			assert.EqualValues(t, 20, total.Load())
		}
		testenv.RequireWorks(t, pool)
	})
}

func TestEightRequestsLimitedToTwoKeepSixteenThreadsBusy(t *testing.T) {
	eachEngineAndKind(t, 16, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		if strings.HasPrefix(kind.name, "Legacy") {
			return // Legacy loops take turns, so they cannot overlap
		}
		all := testenv.NewOverlap(16)
		var requests sync.WaitGroup
		for range 8 {
			requests.Go(func() {
				own := testenv.NewOverlap(2)
				kind.issue(pool.WithLimit(2), 20, func(int) { own.During(all.Tile) })
				assert.Equal(t, 2, own.Most())
			})
		}
		requests.Wait()
		assert.Equal(t, 16, all.Most())
	})
}

func TestTileThreadStaysUnderTheLimitWhicheverWorkersCome(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, all := engine.New(9), testenv.NewOverlap(12) // 8 workers and 4 callers
		var requests sync.WaitGroup
		for range 4 {
			requests.Go(func() {
				view := pool.WithLimit(3)
				inUse := pp.Scratch[atomic.Bool](view, 1)
				assert.Len(t, inUse, 3)
				assert.NoError(t, view.For(t.Context(), []pp.Dim{pp.Untiled(30)}, func(tile pp.Tile) error {
					assert.False(t, inUse[tile.Thread][0].Swap(true))
					all.Tile()
					inUse[tile.Thread][0].Store(false)
					return nil
				}))
			})
		}
		requests.Wait()
	})
}

func TestLimitsCompose(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(6)
		for _, c := range []struct{ first, second, want int }{
			{0, 0, 6}, {3, 0, 3}, {0, 3, 3}, {2, 4, 2}, {4, 2, 2}, {7, math.MaxInt, 6},
		} {
			view := pool.WithLimit(c.first).WithContext(t.Context()).WithLimit(c.second)
			assert.Equal(t, c.want, view.Threads(), "%+v", c)
			assert.Equal(t, c.want, pp.LegacyGetThreadsCount(view))
			assert.Equal(t, engine.Kind, view.Engine())
			overlap := testenv.NewOverlap(c.want)
			view.Compute1D(20, func(int) { overlap.Tile() })
			assert.Equal(t, c.want, overlap.Most(), "%+v", c)
		}

		view, overlap := pool.WithLimit(4), testenv.NewOverlap(3)
		require.NoError(t, pool.SetActiveThreads(3))
		view.Compute1D(20, func(int) { overlap.Tile() })
		assert.Equal(t, []int{3, 3, 4, 6}, []int{overlap.Most(), view.ActiveThreads(), view.Threads(), pool.Threads()})
	})
}

func TestViewsOfEveryPoolRunLoopsAndRefuseChanges(t *testing.T) {
	check := func(t *testing.T, pool *pp.Pool) {
		for _, view := range []*pp.Pool{pool.WithLimit(0), pool.WithLimit(2), pool.WithContext(t.Context()).WithLimit(2)} {
			require.ErrorContains(t, view.Close(), "a view")
			require.ErrorContains(t, view.SetActiveThreads(1), "a view")
			pp.LegacyDestroy(view)
			for _, kind := range loopKinds() {
				assert.Equal(t, 100, kind.itemsRun(view, 100), kind.name)
				assert.Zero(t, kind.itemsRun(view.WithContext(endedContext()), 100), kind.name)
			}
		}
		assert.Equal(t, min(2, pool.Threads()), pool.WithLimit(2).Threads())
		assert.Equal(t, pool.Threads(), pool.ActiveThreads())
		require.ErrorContains(t, testenv.PanicOf(func() { pool.WithLimit(-3) }), "the limit is -3")
		var none context.Context
		require.ErrorContains(t, testenv.PanicOf(func() { pool.WithContext(none) }), "ctx is nil")
	}
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		check(t, pool)
		testenv.RequireWorks(t, pool)
		require.NoError(t, pool.Close())
		check(t, pool)
	})
	t.Run("zero", func(t *testing.T) { check(t, new(pp.Pool)) })
	t.Run("default", func(t *testing.T) { check(t, pp.Default()) })
}

func TestAViewCostsOneSmallAllocation(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		ctx, views := t.Context(), make([]*pp.Pool, 1)
		for _, from := range []*pp.Pool{pool, pool.WithContext(ctx).WithLimit(2)} {
			assert.EqualValues(t, 1, testing.AllocsPerRun(100, func() { views[0] = from.WithLimit(2) }))
			assert.EqualValues(t, 1, testing.AllocsPerRun(100, func() { views[0] = from.WithContext(ctx) }))
		}
		assert.LessOrEqual(t, int(reflect.TypeFor[pp.Pool]().Size()), 100)
	})
}

func TestLoopsOnAViewAllocateNothing(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		ctx := pprof.WithLabels(t.Context(), pprof.Labels("request", "1"))
		view := pool.WithContext(ctx).WithLimit(3).WithContext(t.Context())
		for _, s := range append(slices.Clone(shapes), forShape) {
			issue := s.bind(func(box) {})
			testenv.AssertNoAllocations(t, pool, func() { issue(view, someDims) })
		}
		tasks := []func(){func() {}, func() {}}
		testenv.AssertNoAllocations(t, pool, func() {
			view.Range(1000, func(_, _ int) {})
			view.Do(tasks...)
			_ = view.For(ctx, []pp.Dim{pp.Dynamic(1000, 1)}, func(pp.Tile) error { return nil })
		})
	})
}

func TestNoTileStartsOnceTheContextEndsAndRunningOnesFinish(t *testing.T) {
	eachEngineAndKind(t, 4, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		for _, threads := range []int{1, 2, 4} {
			ctx, cancel := context.WithCancel(t.Context())
			var started, finished, total atomic.Int32
			const n = 1 << 14 // so that blocks, and Reduce's groups, have many tiles
			kind.issue(pool.WithContext(ctx).WithLimit(threads), n, func(items int) {
				if int(started.Add(1)) == threads {
					cancel()
				}
				<-ctx.Done()
				time.Sleep(100 * time.Microsecond)
				total.Add(int32(items))
				finished.Add(1)
			})
			cancel()
			assert.EqualValues(t, threads, started.Load())
			assert.EqualValues(t, threads, finished.Load())
			assert.LessOrEqual(t, int(total.Load()), n/16, "Range and Dynamic make small tiles even on one thread")
			assert.Equal(t, 100, kind.itemsRun(pool, 100), "the pool's next loop runs all its items")
		}
	})
}

func TestRangeAndDynamicAreSplitOnOneThreadOnlyOnAViewWithAContext(t *testing.T) {
	var serial *pp.Pool
	for _, kind := range loopKinds() {
		if kind.name != "Range" && kind.name != "Dynamic" {
			continue
		}
		for _, n := range []int{2, 1000, math.MaxInt - 1, math.MaxInt} {
			kind.issue(serial.WithLimit(1), n, func(items int) { assert.Equal(t, n, items) })
			left := n
			kind.issue(serial.WithContext(t.Context()), n, func(items int) {
				require.True(t, 0 < items && items < n, "a part of %d has %d items", n, items)
				left -= items
			})
			assert.Zero(t, left)
		}
	}
}

func TestAnyContextOfAViewStopsIt(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for ending := range 3 {
			ctx, cancel := context.WithCancel(t.Context())
			contexts := []context.Context{context.Background(), t.Context(), t.Context()}
			contexts[ending] = ctx
			var tiles atomic.Int32
			view := pool.WithContext(contexts[0]).WithLimit(3).WithContext(contexts[1])
			err := view.For(contexts[2], []pp.Dim{pp.Untiled(1000)}, func(pp.Tile) error {
				cancel()
				tiles.Add(1)
				return nil
			})
			cancel()
			require.ErrorIs(t, err, context.Canceled)
			assert.LessOrEqual(t, int(tiles.Load()), view.Threads())
		}

		late, cancel := context.WithDeadline(t.Context(), time.Time{})
		defer cancel()
		err := pool.WithContext(late).For(t.Context(), []pp.Dim{pp.Untiled(1)}, func(pp.Tile) error { panic("a tile ran") })
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestAContextStopsOnlyItsOwnViewsLoops(t *testing.T) {
	eachEngineAndKind(t, 4, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		parent := pool.WithContext(t.Context())
		view := parent.WithContext(ctx)
		view.Compute1D(2, func(int) {
			cancel()
			assert.Equal(t, 100, kind.itemsRun(pool, 100))
			assert.Equal(t, 100, kind.itemsRun(parent, 100))
			assert.Zero(t, kind.itemsRun(view, 100))
		})
	})
}

func TestAStoppedReduceReturnsItsInitialValue(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for stopAt, want := range map[int]int{0: 7, 2500: 7, 4999: 7, -1: 5007} {
			ctx, cancel := context.WithCancel(t.Context())
			assert.Equal(t, want, pp.Reduce(pool.WithContext(ctx), 5000, 1, 7, func(i, _ int) int {
				if i == stopAt {
					cancel()
				}
				return 1
			}, func(left, right int) int {
				if left == 0 || right == 0 {
					panic("combine got a value that no tile made")
				}
				return left + right
			}))
			cancel()
		}
	})
}

func TestAPanicOutranksTheEndOfAViewsContext(t *testing.T) {
	eachEngineAndKind(t, 3, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		panicked := testenv.PanicErrorOf(t, func() {
			kind.issue(pool.WithContext(ctx), 100, func(int) {
				cancel()
				panic("kernel")
			})
		})
		assert.Equal(t, "kernel", panicked.Value)
	})
}

func TestViewsShareTheirPoolsTurns(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, pool := range []*pp.Pool{engine.New(3), new(pp.Pool)} {
			var callers sync.WaitGroup
			var holder atomic.Pointer[pp.Pool]
			for _, view := range []*pp.Pool{pool, pool.WithLimit(1), pool.WithContext(t.Context()), pool.WithLimit(2).WithContext(t.Context())} {
				callers.Go(func() {
					for range 20 {
						pp.LegacyCompute1D(view, func(view *pp.Pool, _ int) {
							assert.Nil(t, holder.Swap(view))
							time.Sleep(50 * time.Microsecond)
							pp.LegacyCompute1D(pool.WithLimit(2), func(int, int) {}, 0, 2) // a nested loop does not wait for a turn
							holder.Store(nil)
						}, view, 1)
					}
				})
			}
			callers.Wait()
		}
	})
}

func TestAWaitForATurnEndsWithTheContext(t *testing.T) {
	eachEngineAndKind(t, 3, func(t *testing.T, pool *pp.Pool, kind loopKind) {
		if !strings.HasPrefix(kind.name, "Legacy") {
			return
		}
		held, release := make(chan struct{}), make(chan struct{})
		var callers sync.WaitGroup
		callers.Go(func() { pp.LegacyCompute1D(pool, func(int, int) { close(held); <-release }, 0, 1) })
		<-held

		ctx, cancel := context.WithCancel(t.Context())
		var stopped sync.WaitGroup
		for _, view := range []*pp.Pool{pool.WithContext(ctx), pool.WithContext(ctx).WithContext(t.Context())} {
			stopped.Go(func() { assert.Zero(t, kind.itemsRun(view, 10)) })
		}
		callers.Go(func() { assert.Equal(t, 10, kind.itemsRun(pool.WithContext(t.Context()), 10)) })
		testenv.AwaitSelecting(t, 3, ".TakeTurn")
		cancel()
		stopped.Wait()
		testenv.AwaitSelecting(t, 1, ".TakeTurn")

		close(release)
		callers.Wait()
		assert.Equal(t, 10, kind.itemsRun(pool, 10), "callers that stopped waiting do not keep the turn")
	})
}

func TestNoTurnIsLostIfAContextEndsJustAsItsCallerGetsTheTurn(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, unguarded := engine.New(2), 0
		var tiles atomic.Int64
		var callers sync.WaitGroup
		for range 6 {
			callers.Go(func() {
				for n := range 200 {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n)*time.Microsecond)
					pp.LegacyCompute1D(pool.WithContext(ctx), func(int, int) {
						before := unguarded
						runtime.Gosched()
						unguarded = before + 1
						tiles.Add(1)
					}, 0, 1)
					cancel()
				}
			})
		}
		callers.Wait()
		pp.LegacyCompute1D(pool, func(int, int) { assert.EqualValues(t, tiles.Load(), unguarded) }, 0, 1)
	})
}

func TestAbandonedWaitsForATurnLeaveNoGoroutine(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	pool := new(pp.Pool)
	pp.LegacyCompute1D(pool, func(_, _ int) {
		before := runtime.NumGoroutine()
		testenv.Returns(func() {
			for range 300 {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Microsecond)
				other := pool.WithContext(ctx)
				pp.LegacyCompute1D(other, func(_, _ int) { t.Error("a tile ran out of turn") }, 0, 1)
				cancel()
			}
		})
		testenv.Await(t, "no waiter is left", func() bool { return runtime.NumGoroutine() <= before })
	}, 0, 1)
}

func TestErrTellsWhetherAViewsLoopsStop(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		ctx, cancel := context.WithCancel(t.Context())
		view := pool.WithContext(ctx).WithLimit(2).WithContext(t.Context())
		require.NoError(t, view.Err())
		cancel()
		require.ErrorIs(t, view.Err(), context.Canceled)
		require.NoError(t, pool.Err())
	})
}

func TestLoopsWithoutCancelRunEveryTileWithinTheLimit(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		ctx, cancel := context.WithCancel(pprof.WithLabels(t.Context(), pprof.Labels("request", "first")))
		stopped := pool.WithContext(ctx).WithLimit(2)
		view := stopped.WithoutCancel()
		var tiles atomic.Int32
		pp.LegacyCompute1D(view, func(int, int) {
			cancel()
			tiles.Add(1)
		}, 0, 1000)
		assert.EqualValues(t, 1000, tiles.Load())
		assert.Equal(t, stopped.Threads(), view.Threads())
		require.NoError(t, view.Err())
		require.Error(t, stopped.Err())
		require.Error(t, view.WithContext(ctx).Err())
		require.Error(t, view.Close())
	})
}
