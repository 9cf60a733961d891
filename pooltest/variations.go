package pooltest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/race"
)

// variation is one way to run a kernel's loops.
type variation struct {
	threads int
	oddCuts bool // cut Range and Dynamic at odd places, instead of into one part for each thread
	order   order

	// The orders unsynchronized and concurrent use goroutines only for the loops at this depth of
	// nesting. All other loops run in order on their callers. Trying each depth is enough: any two
	// tiles that could overlap are two tiles of one loop, or are nested inside two such tiles.
	depth int
	// In the order unsynchronized, a tile's thread is this digit of the tile's number. Any two numbers
	// differ in some digit, so trying each digit puts every pair of tiles on different threads.
	digit int
}

type order int

const (
	forward order = iota
	reversed
	shuffled
	unsynchronized // one tile at a time, on goroutines that the race detector sees as concurrent
	concurrent     // tiles really overlap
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
		unsynchronized: ", the threads running one at a time",
		concurrent:     ", the tiles running at the same time, which the seed does not repeat",
	}[v.order]
}

// In these variations the tiles run one at a time, on the caller. The list varies the thread count,
// then the cuts, and then the order, so the first variation that fails points to the cause.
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
	maxDepths   = 24 // in a deeper recursion, half of these are the outermost depths, and half a random sample

	// The order concurrent is repeated until enough tiles have overlapped, within these bounds.
	enoughOverlaps = 2048
	maxRepeats     = 256
	maxRepeatTime  = 100 * time.Millisecond
)

// simulations yields the pools to run the kernel on. The loops that the earlier pools have run decide
// how many more are needed.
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
			if race.Enabled && !yieldEachDigit(yield, depth, seed) {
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

// yieldEachDigit yields a pool in the order unsynchronized for each digit that the tiles' numbers have.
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

// yieldUntilOverlapped yields pools in the order concurrent, until enough tiles have overlapped or more
// attempts would not help. The pools have two threads, since two are the likeliest to get a CPU each.
func yieldUntilOverlapped(yield func(*simulation) bool, depth int, seed uint64, limit time.Duration) (goOn bool) {
	start := time.Now()
	var overlaps int64
	for range maxRepeats {
		s := newSimulation(variation{threads: 2, oddCuts: true, order: concurrent, depth: depth}, seed)
		if !yield(s) {
			return false
		}
		overlaps += s.overlapAttempt.overlaps.Load()
		canOverlap := s.overlapAttempt.tried.Load() && hasSeveralCPUs()
		if !canOverlap || overlaps >= enoughOverlaps || time.Since(start) > limit {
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
