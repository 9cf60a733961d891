package pooltest_test

import (
	"math"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

const seedVariable = "PTHREADPOOL_CHECK_SEED"

// differing returns serial on a nil pool, and parallel on any other.
func differing[E any](serial, parallel []E) func(*pool) []E {
	return func(p *pool) []E {
		p.Compute1D(2, nothing)
		if p == nil {
			return serial
		}
		return parallel
	}
}

func TestAFailureNamesTheIndexTheValuesTheVariationAndTheSeed(t *testing.T) {
	t.Setenv(seedVariable, "42")
	assert.Equal(t, "pooltest: index 1 is 2.5 where the serial result has 2, on 2 threads, the tiles in order (PTHREADPOOL_CHECK_SEED=42)\n"+
		"The loop is pooltest_test.nothing (1D 2).",
		failureOf(differing([]float32{1, 2, 3}, []float32{1, 2.5, 4})))
	assert.Contains(t, failureOf(differing([]int{1, 2}, []int{1})), "has 1 values where the serial one has 2")
}

func TestTheSeedRepeatsAFailure(t *testing.T) {
	// This kernel's result depends on the order only if the order is neither forward nor reversed.
	shuffledOnly := func(p *pool) []int {
		var order []int
		p.Compute1D(1000, func(i int) { order = append(order, i) })
		if slices.IsSorted(order) || slices.IsSortedFunc(order, func(a, b int) int { return b - a }) {
			return []int{-1}
		}
		return []int{order[0]*1000 + order[1]}
	}
	t.Setenv(seedVariable, "")
	first := failureOf(shuffledOnly)
	require.Contains(t, first, "shuffled")
	assert.NotEqual(t, first, failureOf(shuffledOnly))
	t.Setenv(seedVariable, regexp.MustCompile(`SEED=(\d+)`).FindStringSubmatch(first)[1])
	assert.Equal(t, first, failureOf(shuffledOnly))
}

func TestCheckComparesBits(t *testing.T) {
	nan, otherNaN := math.NaN(), math.Float64frombits(math.Float64bits(math.NaN())+1)
	assert.Empty(t, failureOf(differing([]float64{nan}, []float64{nan})))
	assert.Contains(t, failureOf(differing([]float64{nan}, []float64{otherNaN})), "a NaN with other bits")
	assert.Contains(t, failureOf(differing([]float64{0}, []float64{math.Copysign(0, -1)})), "is -0 where")
	assert.NotEmpty(t, failureOf(differing([]int64{1 << 60}, []int64{1<<60 + 1})))
}

func TestCheckWithin(t *testing.T) {
	sumByParts := func(p *pool) []float32 {
		sums := make([]float32, p.Threads())
		p.Split(1000, 1, func(part, start, end int) { each(start, end, func(i int) { sums[part] += 1 / float32(i+1) }) })
		for _, sum := range sums[1:] {
			sums[0] += sum
		}
		return sums[:1]
	}
	assert.NotEmpty(t, failureOf(sumByParts))
	assert.Empty(t, failureWithin(1e-5, sumByParts))

	sumByThreads := func(p *pool) []float32 {
		sums := make([]float32, p.Threads())
		pthreadpool.LegacyRun(p, func(sums []float32, thread, i int) { sums[thread] += 1 / float32(i+1) }, sums, 1000)
		for _, sum := range sums[1:] {
			sums[0] += sum
		}
		return sums[:1]
	}
	assert.NotEmpty(t, failureOf(sumByThreads))
	assert.Empty(t, failureWithin(1e-5, sumByThreads))

	inf, nan := math.Inf(1), math.NaN()
	serial := []float64{100, 0, inf, nan}
	assert.Empty(t, failureWithin(0.01, differing(serial, []float64{99, 1, inf, nan})))
	for _, wrong := range [][]float64{{100, 1.1, inf, nan}, {nan, 0, inf, nan}, {100, 0, -inf, nan}, {100, 0, inf, 0}} {
		assert.NotEmpty(t, failureWithin(0.01, differing(serial, wrong)), wrong)
	}
	assert.NotEmpty(t, failureWithin(0, differing([]uint64{1 << 60}, []uint64{1<<60 + 1})))
	assert.NotEmpty(t, failureWithin(1, differing([]int8{127}, []int8{-128})))
}

func TestBadInputFailsTheTest(t *testing.T) {
	sound, calls := squares(compute1D, 4), 0
	assert.Contains(t, failureOf[int](nil), "run is nil")
	assert.Contains(t, failureOf(func(*pool) []int { return nil }), "no values")
	assert.Contains(t, failureOf(func(*pool) []int { return sound(pthreadpool.Default()) }), "ran no loop")
	assert.Contains(t, failureOf(func(*pool) []int {
		calls++
		return []int{calls}
	}), "afresh")
	for _, tolerance := range []float64{-1, math.NaN(), math.Inf(1)} {
		assert.Contains(t, failureWithin(tolerance, sound), "must be finite and not negative")
	}
	t.Setenv(seedVariable, "-1")
	assert.Contains(t, failureOf(sound), "must be a whole number")
}

// failingInCall returns a kernel in which one tile calls fail, during the kernel's call with the given
// number. Calls count from 1. Failed is set once that has happened.
func failingInCall(number int, fail func()) (run kernel, failed *bool) {
	calls, failed := 0, new(bool)
	return func(p *pool) []int {
		calls++
		p.Compute1D(40, func(i int) {
			if calls == number && i == 21 {
				*failed = true
				fail()
			}
		})
		return []int{1}
	}, failed
}

func TestAPanicOrGoexitInAnyPassEndsTheCheck(t *testing.T) {
	const firstOnAPool, firstOnGoroutines, last = 3, 10, 12
	for number := firstOnAPool; number <= last; number++ {
		run, failed := failingInCall(number, func() { panic("planted") })
		failure := failureOf(run)
		if !*failed {
			require.Greater(t, number, firstOnGoroutines)
			continue
		}
		assert.Regexp(t, `(?s)run panicked, on \d+ threads.*SEED=\d+\).*pthreadpool: panic: planted`, failure)

		run, failed = failingInCall(number, runtime.Goexit)
		returned := testenv.Returns(func() { failure = failureOf(run) })
		assert.Equal(t, number >= firstOnGoroutines, returned)
		if returned && *failed {
			assert.Contains(t, failure, "runtime.Goexit was called")
		}
	}
}
