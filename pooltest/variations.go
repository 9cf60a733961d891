package pooltest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"time"
)

// variation is one way to run a kernel's loops.
type variation struct {
	threads int
	oddCuts bool // of a merged loop; otherwise it has one part for each thread
	order   order

	// In the orders that use goroutines, only the loops at this depth of nesting do. Other loops
	// run in order on their callers. Any two tiles that could overlap are in, or inside, two tiles of
	// one loop, so some depth parts them.
	depth int
	// In the order unsynchronized, a tile's thread is this digit of its number. Any two numbers
	// differ in some digit.
	digit int
}

type order int

const (
	forward order = iota
	reversed
	shuffled
	unsynchronized // one tile at a time, on goroutines that the race detector sees as concurrent
	concurrent
)

func (v variation) String() string {
	text := fmt.Sprintf("on %d threads", v.threads)
	if v.oddCuts {
		text += " with Range and Dynamic cut at odd places"
	}
	return text + [...]string{
		forward:        ", the tiles in order",
		reversed:       ", the tiles in reverse order",
		shuffled:       ", the tiles in a shuffled order",
		unsynchronized: ", the threads taking turns",
		concurrent:     ", the tiles running at the same time, which the seed does not repeat",
	}[v.order]
}

// These vary the count, then the cuts, then the order, so the first that fails names the cause.
var oneAtATime = []variation{
	{threads: 2},
	{threads: 3},
	{threads: 7},
	{threads: 17},
	{threads: 2, oddCuts: true},
	{threads: 2, oddCuts: true, order: reversed},
	{threads: 7, oddCuts: true, order: shuffled},
}

const (
	raceThreads = 16
	maxDepths   = 24 // of a deeper recursion, the first half of these and a sample are checked

	// The order concurrent is repeated until enough tiles have overlapped, within these bounds.
	enoughOverlaps = 256
	maxRepeats     = 256
	maxRepeatTime  = 100 * time.Millisecond
)

// simulations yields the pools to try. What each has seen decides how many follow.
func simulations(seed uint64) iter.Seq[*simulation] {
	return func(yield func(*simulation) bool) {
		deepest := 0
		for _, v := range oneAtATime {
			s := newSimulation(v, seed)
			if !yield(s) {
				return
			}
			deepest = max(deepest, s.deepest())
		}
		depths := depthsToCheck(deepest, seed)
		for _, depth := range depths {
			if raceEnabled && !yieldEachDigit(yield, depth, seed) {
				return
			}
		}
		for _, depth := range depths {
			if !yieldUntilOverlapped(yield, depth, seed, maxRepeatTime/time.Duration(len(depths))) {
				return
			}
		}
	}
}

func yieldEachDigit(yield func(*simulation) bool, depth int, seed uint64) (goOn bool) {
	for digit := 0; ; digit++ {
		s := newSimulation(variation{threads: raceThreads, order: unsynchronized, depth: depth, digit: digit}, seed)
		if !yield(s) {
			return false
		}
		if !s.needsNextDigit.Load() {
			return true
		}
	}
}

// yieldUntilOverlapped uses two threads, since those are the likeliest to have a CPU each.
func yieldUntilOverlapped(yield func(*simulation) bool, depth int, seed uint64, limit time.Duration) (goOn bool) {
	start, callsOfC := time.Now(), runtime.NumCgoCall()
	var overlaps int64
	for range maxRepeats {
		s := newSimulation(variation{threads: 2, oddCuts: true, order: concurrent, depth: depth}, seed)
		if !yield(s) {
			return false
		}
		overlaps += s.meetings.overlaps.Load()
		canOverlap := s.meetings.tried.Load() && hasSeveralCPUs()
		detectorSawAll := raceEnabled && runtime.NumCgoCall() == callsOfC
		if !canOverlap || detectorSawAll || overlaps >= enoughOverlaps || time.Since(start) > limit {
			break
		}
	}
	return true
}

func depthsToCheck(deepest int, seed uint64) []int {
	depths := make([]int, deepest+1)
	for depth := range depths {
		depths[depth] = depth
	}
	if len(depths) <= maxDepths {
		return depths
	}
	rest := depths[maxDepths/2:]
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	return depths[:maxDepths]
}
