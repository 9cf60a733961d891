package pooltest_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func failureAgainst[E pooltest.Number](want []E, tolerance float64, run func(*pool, []E)) string {
	var t fakeT
	pooltest.CheckAgainst(&t, want, tolerance, run)
	return strings.Join(t.failures, "\n")
}

func ramp[E pooltest.Number](n int) (values []E) {
	for i := range n {
		values = append(values, E(i))
	}
	return values
}

func testEachMistakeIsNamed[E pooltest.Number](t *testing.T) {
	const n = 100
	for name, c := range map[string]struct {
		tile func(out []E, start, size int)
		want string
	}{
		"sound": {func(out []E, start, size int) { each(start, start+size, func(i int) { out[i] = E(i) }) }, `^$`},
		"adds": {func(out []E, start, size int) { each(start, start+size, func(i int) { out[i] += E(i) }) },
			`^pooltest: added to: .* 99 of 100 values.* on a nil pool`},
		"takes the size for an end": {func(out []E, start, end int) { each(start, end, func(i int) { out[i] = E(i) }) },
			`(?s)unwritten: 92 of 100 values.* index 8,.*Index 7 was written by the tile at \[0\] of pooltest_test.*\(1D 100/8\)`},
		"ignores the last tile's size": {func(out []E, start, _ int) { each(start, start+8, func(i int) { out[:i+1][i] = E(i) }) },
			`(?s)overrun: .* values outside out, the first at index 100 of 100.*the tile at \[96\]`},
		"indexes past the end": {func(out []E, start, _ int) { each(start, start+8, func(i int) { out[i] = E(i) }) },
			`(?s)run panicked, on a nil pool\nThe panic came from the tile at \[96\].*index out of range`},
		"is wrong in one place": {func(out []E, start, size int) { each(start, start+size, func(i int) { out[i] = E(i + i/99) }) },
			`(?s)different: 1 of 100 values.*index 99 is 100 where want has 99.*the tile at \[96\]`},
		"writes the next tile's start": {func(out []E, start, size int) {
			each(start, min(start+size+1, n), func(i int) { out[i] = E(min(i, start+size-1)) })
		}, `(?s)different: .*on 2 threads, the tiles in reverse order.*Index 8 was written by the tile at \[8\].* then by the tile at \[0\]`},
	} {
		failure := failureAgainst(ramp[E](n), 0, func(p *pool, out []E) {
			p.Compute1DTiled(n, 8, func(start, size int) { c.tile(out, start, size) })
		})
		assert.Regexp(t, c.want, failure, name)
	}
}

func TestEachMistakeIsNamed(t *testing.T) {
	t.Run("float32", testEachMistakeIsNamed[float32])
	t.Run("float64", testEachMistakeIsNamed[float64])
	t.Run("int8", testEachMistakeIsNamed[int8])
	t.Run("uint64", testEachMistakeIsNamed[uint64])
}

func writing[E any](values ...E) func(*pool, []E) {
	return func(p *pool, out []E) { p.Compute1D(len(values), func(i int) { out[i] = values[i] }) }
}

func TestNaNsAndTheTolerance(t *testing.T) {
	nan := math.NaN()
	assert.Contains(t, failureAgainst([]float64{1, 2}, 1, writing(nan, nan)), "NaN: 2 of 2 values")
	assert.Empty(t, failureAgainst([]float64{100, 0, nan}, 0.01, writing(99, 1, nan)))
	assert.Contains(t, failureAgainst([]float64{100, 0, nan}, 0.01, writing(99, 1.1, nan)), "different")
	assert.Contains(t, failureAgainst([]float64{1, nan}, 0, writing(1.0, 1)), "different")
	for _, want := range [][]float32{{0, 0}, {1e-40, 0}, {math.MaxFloat32, 0}} {
		assert.Contains(t, failureAgainst(want, 0.5, writing(want[0])), "unwritten", want)
	}
}

func TestCheckAgainstRefusesBadInput(t *testing.T) {
	assert.Contains(t, failureAgainst([]int{1}, 0, nil), "run is nil")
	assert.Contains(t, failureAgainst([]int{1}, -1, writing(1)), "not negative")
	assert.Contains(t, failureAgainst(nil, 0, writing[int]()), "nothing to compare")
	assert.Contains(t, failureAgainst([]float64{math.NaN()}, 0, writing(math.NaN())), "nothing to compare")
	assert.Contains(t, failureAgainst([]int{1}, 0, func(_ *pool, out []int) { out[0] = 1 }), "ran no loop")
}

func TestAWeakCheckIsLogged(t *testing.T) {
	var oneTile, nan, sound fakeT
	pooltest.CheckAgainst(&oneTile, []int{1}, 0, writing(1))
	pooltest.Check(&nan, differing([]float64{math.NaN()}, []float64{math.NaN()}))
	pooltest.CheckAgainst(&sound, []int{1, 2}, 0, writing(1, 2))
	assert.Contains(t, fmt.Sprint(oneTile.logs), "nothing was checked in parallel")
	assert.Contains(t, fmt.Sprint(nan.logs), "every value of the result is NaN")
	assert.Empty(t, slices.Concat(sound.logs, sound.failures, oneTile.failures, nan.failures))
}

func TestRangeIsCutAsOnARealPoolOfThatSize(t *testing.T) {
	const n = 100_003
	pooltest.Check(t, func(p *pool) []int {
		out := make([]int, n)
		p.Range(n, func(start, end int) { each(start, end, func(i int) { out[i] = (i - start) % 64 }) })
		return out
	})
}

type twoLoops struct{ in, sums, out []int }

func (l *twoLoops) fill(i int)   { l.in[i] = i }
func (l *twoLoops) sumUp(i int)  { l.sums[i+1] = l.sums[i] + l.in[i] }
func (l *twoLoops) finish(i int) { l.out[i] = l.sums[i] }

func TestAFailureNamesTheLoopAtFault(t *testing.T) {
	failure := failureOf(func(p *pool) []int {
		l := twoLoops{make([]int, 9), make([]int, 10), make([]int, 9)}
		p.Compute1D(9, l.fill)
		p.Compute1D(9, l.sumUp)
		p.Compute1D(9, l.finish)
		return l.out
	})
	assert.Contains(t, failure, "\nThe loop is pooltest_test.(*twoLoops).sumUp (1D 9).")
	assert.NotContains(t, failure, "Range")
}

func TestAFailurePointsAtTheUsersLine(t *testing.T) {
	_, _, line, _ := runtime.Caller(0)
	if testenv.ChildTest() != "" {
		pooltest.Check(t, differing([]int{1}, []int{2}))
		pooltest.CheckWithin(t, 0, differing([]int{1}, []int{2}))
		pooltest.CheckAgainst(t, []int{1, 1}, 0, func(p *pool, out []int) { writing(1, p.Threads())(p, out) })
		return
	}
	output, err := testenv.Rerun(t, nil)
	require.Error(t, err)
	for n := range 3 {
		assert.Contains(t, output, fmt.Sprintf("against_test.go:%d: pooltest:", line+2+n))
	}
}

func TestKeptScratchPassesIfItFollowsThePool(t *testing.T) {
	check := func(mustRemake func(scratch [][]int, p *pool) bool) string {
		var scratch [][]int
		return failureAgainst(ramp[int](40), 0, func(p *pool, out []int) {
			if mustRemake(scratch, p) {
				scratch = pthreadpool.Scratch[int](p, 1)
			}
			forEach(p, pthreadpool.Untiled(len(out)), func(i, _, thread int) {
				scratch[thread][0] = i
				out[i] = scratch[thread][0]
			})
		})
	}
	assert.Empty(t, check(func(scratch [][]int, p *pool) bool { return len(scratch) < p.Threads() }))
	assert.Contains(t, check(func(scratch [][]int, _ *pool) bool { return scratch == nil }), "must be made again when a pool has more threads")
}
