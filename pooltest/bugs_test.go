package pooltest_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/race"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

// Check ends at the first difference. For most bugs here that comes before the passes that use
// goroutines, so the race detector reports nothing and the tests also pass with -race.

func TestADependenceOnOrderIsFoundInEveryForm(t *testing.T) {
	for name, loop := range forms {
		for _, n := range []int{2, 40} {
			failure := failureOf(func(p *pool) (order []int) {
				loop(p, n, func(i int) { order = append(order, i) })
				return order
			})
			assert.Contains(t, failure, "reverse order", name)
		}
	}
}

func TestPlantedBugsAreFoundAndTheCauseIsNamed(t *testing.T) {
	const n = 64
	for name, c := range map[string]struct {
		fill  func(p *pool, out []int)
		cause string
	}{
		"a write past the end": {func(p *pool, out []int) {
			p.Compute1DTiled(n, 8, func(start, size int) { each(start, start+size+1, func(i int) { out[i] = start }) })
		}, "reverse order"},
		"a read of the left neighbour": {func(p *pool, out []int) {
			p.Compute1D(n, func(i int) { out[i+1] = out[i] + 1 })
		}, "reverse order"},
		"a read of the right neighbour": {func(p *pool, out []int) {
			p.Compute1D(n, func(i int) { out[i] = out[i+1] + 1 })
		}, "reverse order"},
		"Range taken to start at even places": {func(p *pool, out []int) {
			p.Range(n, func(start, end int) { each(start, end, func(i int) { out[i] = (i - start) % 2 }) })
		}, "cut at odd places"},
		"Dynamic taken to be one call": {func(p *pool, out []int) {
			forEach(p, pthreadpool.Dynamic(n, 4), func(start, end, _ int) { each(start, end, func(i int) { out[i] = i - start }) })
		}, "on 2 threads, the tiles in order"},
		"a remainder that no thread takes": {func(p *pool, out []int) {
			share := n / p.Threads()
			p.Compute1D(p.Threads(), func(part int) { each(part*share, (part+1)*share, func(i int) { out[i] = 1 }) })
		}, "on 3 threads"},
		"room for 16 threads": {func(p *pool, out []int) {
			var scratch [16]int
			forEach(p, pthreadpool.Untiled(n), func(i, _, thread int) { out[i] = scratch[thread] })
		}, "panicked, on 17 threads"},
		"scratch that is not cleared": {func(p *pool, out []int) {
			scratch := pthreadpool.Scratch[int](p, 1)
			forEach(p, pthreadpool.Untiled(n), func(i, _, thread int) {
				scratch[thread][0]++
				out[i] = scratch[thread][0]
			})
		}, "on 2 threads"},
	} {
		failure := failureOf(func(p *pool) []int {
			out := make([]int, n+1)
			c.fill(p, out)
			return out
		})
		assert.Contains(t, failure, c.cause, name)
	}
}

func sharedScratch(p *pool, rows, columns int) []int {
	out, scratch := make([]int, rows*columns), make([]int, columns)
	p.Compute1D(rows, func(row int) {
		for i := range scratch {
			scratch[i] = row*columns + i
		}
		for i := range scratch {
			out[row*columns+i] = scratch[columns-1-i]
		}
	})
	return out
}

// requireFoundByOverlap repeats Check until it finds the bug, since a busy machine may not run two
// threads at once.
func requireFoundByOverlap[E pooltest.Number](t *testing.T, run func(*pool) []E) {
	if min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) < 2 {
		t.Skip("tiles cannot overlap on one CPU")
	}
	var failure string
	testenv.Await(t, "the bug is found", func() bool {
		failure = failureOf(run)
		return failure != ""
	})
	require.Contains(t, failure, "at the same time")
}

func TestSharedScratchIsFoundWithoutTheRaceDetector(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector would fail this test")
	}
	requireFoundByOverlap(t, func(p *pool) []int { return sharedScratch(p, 8, 256) })
	requireFoundByOverlap(t, func(p *pool) (out []int) {
		p.Do(func() { out = sharedScratch(p, 8, 256) })
		return out
	})
}
