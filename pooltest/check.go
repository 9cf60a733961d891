// Package pooltest checks that a parallel kernel gives its serial result, however a pool runs it.
//
// An ordinary test of a small loop proves little, since the loop ends on its caller before any
// worker comes. [Check] runs the kernel on pools that are made to expose mistakes:
//
//	pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 {
//		out := make([]float32, len(in))
//		blur(pool, out, in)
//		return out
//	})
//
// Run such tests with -race too, since Check then finds much more.
package pooltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// Number is the type of the elements of a result.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

const seedVariable = "PTHREADPOOL_CHECK_SEED"

// Check calls run on a nil pool, and then on several other pools. It fails the test unless every result
// has the same bits as the first. Run must compute its result afresh in each call. Its loops must run
// on the pool that it is given, on views of that pool, or on their legacyabi handles.
//
// The pools differ in their thread counts, in the order of their tiles, and in where they cut the
// ranges of Range and Dynamic. They make only cuts that some real pool could make. A failure names the
// first index that differs, both values, what was varied, and a seed. To repeat the failure, set the
// environment variable PTHREADPOOL_CHECK_SEED to that seed.
//
// With -race, the race detector also sees each tile as concurrent with every other tile that could run
// on another thread, however small the loop. Tiles with the same [pthreadpool.Tile.Thread] are ordered.
// The detector has limits of its own:
//   - It does not see memory that C touches.
//   - It takes tiles as ordered if they share a lock or an atomic variable, call C, or each open a
//     Section.
//   - It remembers only a goroutine's last few tens of thousands of accesses. So it may miss a race
//     early in a long tile, or a race between just two tiles whose numbers differ by more than about
//     30,000. GORACE=history_size=200 makes it remember enough for a million small tiles.
//
// A write past a tile's end, or a read of another tile's output, is found in every run if it changes
// the result, also in a C kernel. Scratch space that tiles share is harder to find where the detector
// cannot see it, since it changes the result only while tiles overlap. So Check ends by repeatedly
// starting two tiles at the same instant. If two CPUs are free, that nearly always finds the bug in
// tiles that use hundreds of values, but often misses it in tiles that use only a few. The seed does
// not repeat such a failure.
//
// The pools cannot be lent, and do not keep Stats.
//
// The number of calls of run may change. Today it is about ten, and a few more with -race. Up to 256
// further calls make tiles overlap, until 256 tiles have overlapped or 100 ms have passed. Nested loops
// add calls for each of up to 24 depths. In a loop of over 2²⁰ tiles, neighbouring tiles are kept
// together in groups.
func Check[E Number](t testing.TB, run func(pool *pthreadpool.Pool) []E) {
	t.Helper()
	check(t, run, func([]E) func(got, want E) bool { return sameBits })
}

// CheckWithin is [Check] for a kernel whose rounding rightly depends on the thread count or the cuts,
// such as a sum over the parts of Split or the threads of LegacyRun. An element may differ from the
// serial one by tolerance times the largest finite magnitude in the serial result.
func CheckWithin[E Number](t testing.TB, tolerance float64, run func(pool *pthreadpool.Pool) []E) {
	t.Helper()
	if tolerance < 0 || math.IsNaN(tolerance) || math.IsInf(tolerance, 0) {
		t.Errorf("pooltest: the tolerance is %v, but must be finite and not negative", tolerance)
		return
	}
	check(t, run, func(serial []E) func(got, want E) bool {
		allowed := tolerance * largestFinite(serial)
		return func(got, want E) bool {
			bothNaN := math.IsNaN(float64(got)) && math.IsNaN(float64(want))
			return got == want || bothNaN || distance(got, want) <= allowed
		}
	})
}

func sameBits[E Number](got, want E) bool {
	// Converting to float64 keeps the sign of a zero and the payload of a NaN, which == ignores. But it
	// rounds large integers, so the values are compared too.
	return math.Float64bits(float64(got)) == math.Float64bits(float64(want)) && (got == want || math.IsNaN(float64(got)))
}

func distance[E Number](a, b E) float64 {
	rounded := math.Abs(float64(a) - float64(b))
	if rounded == 0 { // large integers may round to the same float64
		return float64(max(a, b) - min(a, b))
	}
	return rounded
}

func largestFinite[E Number](values []E) (largest float64) {
	for _, value := range values {
		size := math.Abs(float64(value))
		if size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	return largest
}

// check compares the result on each simulated pool with the serial result. Matcher is given the serial
// result, and returns the function that compares two elements.
func check[E Number](t testing.TB, run func(*pthreadpool.Pool) []E, matcher func(serial []E) func(got, want E) bool) {
	t.Helper()
	if run == nil {
		t.Errorf("pooltest: run is nil")
		return
	}
	seed, err := chooseSeed()
	if err != nil {
		t.Errorf("pooltest: %v", err)
		return
	}
	serial := slices.Clone(run(nil)) // run may reuse its buffer
	if len(serial) == 0 {
		t.Errorf("pooltest: run returned no values, so there is nothing to compare")
		return
	}
	matches := matcher(serial)
	difference := compare(run(nil), serial, matches)
	if difference != "" {
		t.Errorf("pooltest: %s, in a second run on a nil pool. Run must compute its result afresh in each call", difference)
		return
	}
	used := false
	for s := range simulations(seed) {
		got, err := runOn(s, run)
		if err != nil {
			t.Errorf("pooltest: run panicked %s (%s=%d): %v", s.variation, seedVariable, seed, err)
			return
		}
		difference = compare(got, serial, matches)
		if difference != "" {
			t.Errorf("pooltest: %s, %s (%s=%d)", difference, s.variation, seedVariable, seed)
			return
		}
		used = used || s.used() // a kernel may rightly stay serial on some thread counts
	}
	if !used {
		t.Errorf("pooltest: run ran no loop on the pool that it was given, so there is nothing to check")
	}
}

func runOn[E Number](s *simulation, run func(*pthreadpool.Pool) []E) (result []E, err error) {
	defer func() { _ = s.pool.Close() }() // frees the pool's handles; it has no hook that could fail
	err = fault.Catch(func() { result = run((*pthreadpool.Pool)(s.pool)) })
	return result, err
}

func chooseSeed() (uint64, error) {
	setting := strings.TrimSpace(os.Getenv(seedVariable))
	if setting == "" {
		return uint64(rand.Uint32()), nil
	}
	seed, err := strconv.ParseUint(setting, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, but must be a whole number that is not negative", seedVariable, setting)
	}
	return seed, nil
}

// compare describes the first difference, or returns "" if there is none.
func compare[E Number](got, serial []E, matches func(got, want E) bool) string {
	if len(got) != len(serial) {
		return fmt.Sprintf("the result has %d values where the serial one has %d", len(got), len(serial))
	}
	for i := range got {
		if matches(got[i], serial[i]) {
			continue
		}
		if math.IsNaN(float64(got[i])) && math.IsNaN(float64(serial[i])) {
			return fmt.Sprintf("index %d is a NaN with other bits than the NaN in the serial result", i)
		}
		return fmt.Sprintf("index %d is %v where the serial result has %v", i, got[i], serial[i])
	}
	return ""
}
