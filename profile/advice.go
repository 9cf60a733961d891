package profile

import (
	"fmt"
	"time"
)

const (
	// shortLoop is the serial time under which starting and ending a loop costs about what threads save.
	shortLoop = 2 * time.Microsecond
	// smallTile is the time of a tile of which its call is a large part, in nanoseconds.
	smallTile = 20
)

// advice is one sentence on what wastes most of the row's time, or "" if little is wasted.
func (r *row) advice() string {
	calls := time.Duration(r.calls)
	work, tiles, threads := r.busy/calls, r.tiles/r.calls, r.threadsAllowed/r.calls
	perTile := r.nanosecondsPerTile()
	largest := max(r.lostToFewTiles, r.lostToSlowTile, r.lostToSleep)
	switch {
	case r.length == 0 || r.tiles == 0:
		return ""
	case isMuch(r.turnWait, r.total()):
		return fmt.Sprintf("Each call waited %s for its turn: use the pool's methods or legacyabi.ConcurrentHandle, whose loops overlap.",
			formatDuration(r.turnWait/calls))
	case work < shortLoop && threads > 1 && tiles > 1:
		return fmt.Sprintf("The loop has only %s of work, too little to gain from threads: run it on a nil pool, or merge it with another.",
			formatDuration(work))
	case !r.merged && perTile < smallTile && work >= shortLoop:
		return fmt.Sprintf("A tile takes only %.1f ns, so the calls dominate: make tiles about %.0f times as large, or use Range.",
			perTile, 1000/max(perTile, 1))
	case work < shortLoop || !isMuch(largest, r.length):
		return ""
	case largest == r.lostToFewTiles:
		return fmt.Sprintf("There are too few tiles, %d for %d threads: make tiles smaller, so that there are at least %d.",
			tiles, threads, 4*threads)
	case largest == r.lostToSlowTile && 2*r.slowTileCalls > r.calls:
		return fmt.Sprintf("The other threads wait %s for one slow %s.", formatDuration(r.waitForSlowTile()), r.slowTileCure())
	case largest == r.lostToSleep:
		return fmt.Sprintf("Workers were asleep in %d%% of the calls, which lost %s a call: put the loops in a Section, or raise WithSpin.",
			100*r.asleepCalls/r.calls, formatDuration(r.lostToSleep/calls))
	}
	return ""
}

// waitForSlowTile is the mean wait of each thread but the slow one.
func (r *row) waitForSlowTile() time.Duration {
	threads := time.Duration(max(r.threadsAllowed/r.calls, 2))
	return r.lostToSlowTile / time.Duration(r.slowTileCalls) * threads / (threads - 1)
}

func (r *row) slowTileCure() string {
	if r.merged || r.description.Form == "Split" {
		return "part: use Compute1D, which spreads slow indices"
	}
	return "tile: make tiles smaller, or of more equal cost"
}

func (r *row) total() time.Duration { return r.length + r.turnWait }

func (r *row) nanosecondsPerTile() float64 { return float64(r.busy) / float64(max(r.tiles, 1)) }
