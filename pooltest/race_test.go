//go:build race

package pooltest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

// requireRaces checks the kernels in a child process, and requires the race detector to report a race
// in each. The report must come before the passes whose tiles really overlap, which find races only by
// chance.
func requireRaces(t *testing.T, kernels map[string]kernel, options ...string) {
	if testenv.ChildTest() == t.Name() {
		for name, run := range kernels {
			fmt.Fprintf(os.Stderr, "<%s>\n", name)
			failureOf(stopAfterUnsynchronized(run))
			fmt.Fprintf(os.Stderr, "</%s>\n", name)
		}
		return
	}
	// By default the detector reports a pair of stacks, or an address, only once.
	options = append(options, "atexit_sleep_ms=0", "suppress_equal_stacks=0", "suppress_equal_addresses=0")
	output, err := testenv.Rerun(t, nil, "GORACE="+strings.Join(options, " "))
	require.Error(t, err, output)
	for name := range kernels {
		_, rest, _ := strings.Cut(output, "<"+name+">")
		section, _, ended := strings.Cut(rest, "</"+name+">")
		require.True(t, ended, output)
		assert.Contains(t, section, "WARNING: DATA RACE", name)
	}
}

// stopAfterUnsynchronized makes Check end, by a wrong result, right after its passes for the race
// detector. Only those passes have pools of 16 threads.
func stopAfterUnsynchronized(run kernel) kernel {
	begun := false
	return func(p *pool) []int {
		if begun && p.Threads() != 16 {
			return nil
		}
		begun = p.Threads() == 16
		return run(p)
	}
}

// racingPair returns a kernel in which two items write the same value to one variable. The result is
// always right, so only the race detector can find the bug.
func racingPair(loop form, n, first, second int) kernel {
	return func(p *pool) []int {
		shared := make([]int, 1)
		loop(p, n, func(i int) {
			if i == first || i == second {
				shared[0] = 1
			}
		})
		return shared
	}
}

func TestARaceIsReportedAroundLoopsThatFlushDenormals(t *testing.T) {
	flushing := func(p *pool, n int, item func(int)) { p.Compute1D(n, item, pthreadpool.DisableDenormals) }
	flushingInside := func(p *pool, n int, item func(int)) {
		p.Compute1D(n, func(i int) { flushing(nil, 1, func(int) { item(i) }) })
	}
	requireRaces(t, map[string]kernel{"outer": racingPair(flushing, 40, 3, 35), "inner": racingPair(flushingInside, 40, 3, 35)})
}

func TestARaceOfTwoTilesIsReportedInEveryForm(t *testing.T) {
	kernels := map[string]kernel{}
	for name, loop := range forms {
		kernels[name+" of 2"] = racingPair(loop, 2, 0, 1)
		kernels[name+" of 40"] = racingPair(loop, 40, 3, 35)
	}
	requireRaces(t, kernels)
}

func TestARaceIsReportedBetweenAnyTwoTiles(t *testing.T) {
	kernels := map[string]kernel{}
	for _, pair := range [][2]int{{0, 1}, {0, 16}, {15, 16}, {7, 263}, {2047, 2048}, {0, 4096}, {0, 4999}} {
		kernels[fmt.Sprint(pair[0], " and ", pair[1])] = racingPair(compute1D, 5000, pair[0], pair[1])
	}
	for first := range 7 {
		kernels[fmt.Sprint("Do ", first)] = racingPair(forms["Do"], 8, first, first+1)
	}
	requireRaces(t, kernels)
}

func TestRacesThatLeaveTheResultRightAreReported(t *testing.T) {
	requireRaces(t, map[string]kernel{
		"shared scratch": func(p *pool) []int { return sharedScratch(p, 2, 4) },
		"scratch of an inner loop": func(p *pool) []int {
			out, scratch := make([]int, 4), pthreadpool.Scratch[int](p, 1)
			p.Compute1D(2, func(i int) {
				forEach(p, pthreadpool.Untiled(2), func(j, _, thread int) {
					scratch[thread][0] = i + j
					out[2*i+j] = scratch[thread][0]
				})
			})
			return out
		},
		"the right value past the end": func(p *pool) []int {
			out := make([]int, 9)
			p.Compute1DTiled(8, 4, func(start, size int) { each(start, start+size+1, func(i int) { out[i] = i }) })
			return out
		},
		"an unused read of a neighbour": func(p *pool) []int {
			out := make([]int, 3)
			p.Compute1D(2, func(i int) { out[i] = max(out[i+1], 1) })
			return out
		},
	})
}

func TestARaceIsReportedInABubble(t *testing.T) {
	if testenv.ChildTest() == t.Name() {
		synctest.Test(t, func(t *testing.T) { pooltest.Check(t, stopAfterUnsynchronized(racingPair(compute1D, 2, 0, 1))) })
		return
	}
	output, _ := testenv.Rerun(t, nil)
	assert.Contains(t, output, "WARNING: DATA RACE")
}

func TestALongerHistoryShowsARaceOfTheFirstAndLastOfAMillionTiles(t *testing.T) {
	const n = 1_000_000
	firstAndLast := racingPair(compute1D, n, 0, n-1)
	requireRaces(t, map[string]kernel{"first and last": func(p *pool) []int {
		if p.Threads() < 16 {
			return racingPair(compute1D, 2, 0, 1)(p) // a small loop in the other passes saves seconds
		}
		return firstAndLast(p)
	}}, "history_size=200")
}
