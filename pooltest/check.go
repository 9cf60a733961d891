// Package pooltest checks that a parallel kernel gives the right result, however a pool runs it.
//
// An ordinary test of a small loop proves little, since the loop ends on its caller before any
// worker comes. [CheckAgainst] runs the kernel on pools that are made to expose mistakes, and compares
// its output with the right one:
//
//	pooltest.CheckAgainst(t, blurInC(in), 1e-6, func(pool *pthreadpool.Pool, out []float32) {
//		blur(pool, out, in)
//	})
//
// [Check] needs no right answer, but tells only whether all pools agree. Run such tests with -race too,
// since they then find much more.
package pooltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

const seedVariable = "PTHREADPOOL_CHECK_SEED"

// Check calls run on a nil pool, and then on several other pools. It fails the test unless every result
// has the same bits as the first. Run must compute its result afresh in each call. Its loops must run
// on the pool that it is given, on views of that pool, or on their legacyabi handles.
//
// The pools differ in their thread counts, in the order of their tiles, and in where they cut the
// ranges of Range and Dynamic. Each makes only cuts that a real pool of its size could make. A failure names the
// first index that differs, both values, what was varied, the loop, and a seed. To repeat the failure, set the
// environment variable PTHREADPOOL_CHECK_SEED to that seed.
//
// With -race, the race detector also sees each tile as concurrent with every other tile that could run
// on another thread, however small the loop. Tiles with the same [pthreadpool.Tile.Thread] are ordered.
// The detector has limits of its own:
//   - It does not see memory that C, assembly or package simd/archsimd touches.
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
// The pools cannot be lent, and do not keep Stats. They have up to 17 threads, so code that keeps
// [pthreadpool.Scratch] between calls must make it again for a pool with more threads. If every loop had
// only one tile, nothing was checked in parallel, and the test's log says so.
//
// The number of calls of run may change. Today it is about ten, and a few more with -race. Up to 256
// further calls make tiles overlap, until 2,048 tiles have overlapped or 100 ms have passed. Nested loops
// add calls for each of up to 24 depths, and a failure adds some to find its loop. In a loop of over 2²⁰ tiles, neighbouring tiles are kept
// together in groups.
func Check[E Number](t testing.TB, run func(pool *pthreadpool.Pool) []E) {
	t.Helper()
	report(t, check(run, func([]E) func(got, want E) bool { return sameBits }))
}

// CheckWithin is [Check] for a kernel whose rounding rightly depends on the thread count or the cuts,
// such as a sum over the parts of Split or the threads of LegacyRun. An element may differ from the
// serial one by tolerance times the largest finite magnitude in the serial result.
func CheckWithin[E Number](t testing.TB, tolerance float64, run func(pool *pthreadpool.Pool) []E) {
	t.Helper()
	err := checkTolerance(tolerance)
	if err != nil {
		report(t, result{err: err})
		return
	}
	report(t, check(run, func(serial []E) func(got, want E) bool {
		allowed := tolerance * largestFinite(serial)
		return func(got, want E) bool { return within(allowed, got, want) }
	}))
}

// result is how a check ended.
type result struct {
	err   error
	notes []string // ways in which a check that passed proves little
}

// report is the only function that writes to t. If t.Errorf were called inside a range over a function, the
// failure would show a line of this package and not the user's.
func report(t testing.TB, r result) {
	t.Helper()
	if r.err != nil {
		t.Errorf("pooltest: %v", r.err)
		return
	}
	for _, note := range r.notes {
		t.Logf("pooltest: %s", note)
	}
}

var errNilRun = errors.New("run is nil")

// An attempt runs the kernel on a pool. It returns what is wrong with the result, or nil.
type attempt func(pool *pthreadpool.Pool) *mistake

// mistake is a wrong result, or a panic.
type mistake struct {
	text     string
	panicked error

	// If the output's memory is known, changed reports whether the value at index has changed since it was last called.
	index   int
	changed func() bool
}

func mistakef(format string, values ...any) *mistake {
	return &mistake{text: fmt.Sprintf(format, values...)}
}

// catch makes an attempt, and takes a panic for a mistake.
func catch(try attempt, pool *pthreadpool.Pool) (m *mistake) {
	err := fault.Catch(func() { m = try(pool) })
	if err != nil {
		return &mistake{text: "run panicked", panicked: err}
	}
	return m
}

// check compares the result on each simulated pool with the serial result. Matcher is given the serial
// result, and returns the function that compares two elements.
func check[E Number](run func(*pthreadpool.Pool) []E, matcher func(serial []E) func(got, want E) bool) result {
	if run == nil {
		return result{err: errNilRun}
	}
	serial := slices.Clone(run(nil)) // run may reuse its buffer
	if len(serial) == 0 {
		return result{err: errors.New("run returned no values, so there is nothing to compare")}
	}
	matches := matcher(serial)
	try := func(pool *pthreadpool.Pool) *mistake { return compare(run(pool), serial, matches) }
	m := try(nil)
	if m != nil {
		return result{err: fmt.Errorf("%s, in a second run on a nil pool. Run must compute its result afresh in each call", m.text)}
	}
	r := checkSimulations(try)
	if allNaN(serial) {
		r.notes = append(r.notes, "every value of the result is NaN; CheckAgainst would tell whether that is right")
	}
	return r
}

func checkSimulations(try attempt) result {
	seed, err := chooseSeed()
	if err != nil {
		return result{err: err}
	}
	var used, hadSeveralTiles bool
	for s := range simulations(seed) {
		m := s.run(try)
		if m != nil {
			return result{err: fmt.Errorf("%s, %s (%s=%d)%s", m.text, s, seedVariable, seed, locate(try, s.variation, seed, m))}
		}
		used = used || s.used() // a kernel may rightly stay serial on some thread counts
		hadSeveralTiles = hadSeveralTiles || s.hadSeveralTiles.Load()
	}
	switch {
	case !used:
		return result{err: errors.New("run ran no loop on the pool that it was given, so there is nothing to check")}
	case !hadSeveralTiles:
		return result{notes: []string{"every loop had one tile, so nothing was checked in parallel; use a larger input"}}
	}
	return result{}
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
