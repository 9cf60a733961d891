package integration

import (
	"context"
	"regexp"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func forRequest(ctx context.Context, name string) context.Context {
	return pprof.WithLabels(ctx, pprof.Labels("request", name))
}

// goroutinesByRequest takes a goroutine profile, and counts the goroutines with each value of the
// label "request".
func goroutinesByRequest(t *testing.T) map[string]int {
	var profile strings.Builder
	require.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	counts := map[string]int{}
	record := regexp.MustCompile(`(?m)^(\d+) @.*\n# labels: \{"request":"(\w+)"\}`)
	for _, match := range record.FindAllStringSubmatch(profile.String(), -1) {
		count, err := strconv.Atoi(match[1])
		require.NoError(t, err)
		counts[match[2]] += count
	}
	return counts
}

// requestsDuring starts the loops together. Once the given number of tiles are running at the same
// time, it returns the result of goroutinesByRequest.
func requestsDuring(t *testing.T, tiles int, loops ...func(tile func())) map[string]int {
	var arrived, callers sync.WaitGroup
	release := make(chan struct{})
	arrived.Add(tiles)
	for _, loop := range loops {
		callers.Go(func() { loop(func() { arrived.Done(); <-release }) })
	}
	arrived.Wait()
	defer callers.Wait()
	defer close(release)
	return goroutinesByRequest(t)
}

func onAllThreads(pool *pp.Pool) func(tile func()) {
	return func(tile func()) { pool.Compute1D(pool.Threads(), func(int) { tile() }) }
}

func awaitNoLabels(t *testing.T) {
	t.Helper()
	testenv.Await(t, "no goroutine has a label", func() bool { return len(goroutinesByRequest(t)) == 0 })
}

func TestWorkersCarryTheLabelsOfTheirLoopsContext(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, a := engine.New(4), forRequest(context.Background(), "a")
		view := pool.WithContext(a)
		forWith := func(ctx context.Context, pool *pp.Pool) func(func()) {
			return func(tile func()) {
				assert.NoError(t, pool.For(ctx, []pp.Dim{pp.Untiled(4)}, func(pp.Tile) error { tile(); return nil }))
			}
		}
		for name, loop := range map[string]func(tile func()){
			"For":                        forWith(a, pool),
			"a view":                     onAllThreads(view),
			"WithoutCancel":              onAllThreads(view.WithContext(t.Context()).WithoutCancel()),
			"Range":                      func(tile func()) { view.Range(4, func(_, _ int) { tile() }) },
			"Do":                         func(tile func()) { view.Do(tile, tile, tile, tile) },
			"Legacy":                     func(tile func()) { pp.LegacyCompute1D(view, func(int, int) { tile() }, 0, 4) },
			"a later context with none":  forWith(t.Context(), view),
			"an earlier one with others": forWith(a, pool.WithContext(forRequest(t.Context(), "b"))),
		} {
			assert.Equal(t, map[string]int{"a": 3}, requestsDuring(t, 4, loop), name)
			awaitNoLabels(t)
			assert.Empty(t, requestsDuring(t, 4, onAllThreads(pool)), "after %s", name)
		}

		b := pool.WithContext(forRequest(t.Context(), "b"))
		assert.Equal(t, map[string]int{"a": 1, "b": 2},
			requestsDuring(t, 5, onAllThreads(view.WithLimit(2)), onAllThreads(b.WithLimit(3))))
		awaitNoLabels(t)
	})
}

func TestACallerKeepsItsOwnLabels(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		pprof.Do(t.Context(), pprof.Labels("request", "caller"), func(context.Context) {
			testenv.RequireWorks(t, pool.WithContext(forRequest(t.Context(), "a")))
			testenv.Await(t, "only the caller has a label", func() bool {
				return assert.ObjectsAreEqual(map[string]int{"caller": 1}, goroutinesByRequest(t))
			})
		})
	})
}

func TestWorkersKeepNoLabelsOfWhoeverMadeThePool(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var pool *pp.Pool
		pprof.Do(t.Context(), pprof.Labels("request", "maker"), func(context.Context) { pool = engine.New(3) })
		// The goroutines that New started and waited for have the label too, and may not have
		// exited yet.
		awaitNoLabels(t)
		assert.Empty(t, requestsDuring(t, 3, onAllThreads(pool)))
	})
}

func TestLabelsEndWithTheLoopWhateverItsKernelDoes(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool, a := engine.New(3), forRequest(t.Context(), "a")
		require.Panics(t, func() { testenv.OnEveryThread(pool.WithContext(a), func(int) { panic("kernel") }) })
		assert.Empty(t, requestsDuring(t, 3, onAllThreads(pool)))

		// pprof.Do leaves its goroutine with the labels of the context that it was given.
		testenv.OnEveryThread(pool, func(thread int) {
			if thread > 0 {
				pprof.Do(a, pprof.Labels("layer", "1"), func(context.Context) {})
			}
		})
		assert.Empty(t, requestsDuring(t, 3, onAllThreads(pool)))
	})
}
