package profile

import (
	"fmt"
	"slices"

	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// advice says what wastes the row's time, or returns "" if little is wasted. Sleeping
// workers are the last cause that it considers, because workers also fall asleep while a badly tiled
// loop leaves them idle.
func (r *row) advice() string {
	switch {
	case isMuch(r.turnWait, r.total()):
		return fmt.Sprintf("A call waits %s for its turn: use the pool's methods or legacyabi.ConcurrentHandle, whose loops overlap.",
			formatNanoseconds(float64(r.turnWait)/float64(r.calls)))
	case r.isUsual(r.short) && r.speedUp() < 1:
		return fmt.Sprintf("The loop has only %s of work, too little to gain from threads: run it on a nil pool, or merge it with another.",
			formatNanoseconds(r.short.mean()))
	case r.isUsual(r.smallTiles):
		return fmt.Sprintf("A tile takes only %s, so the calls dominate: make tiles at least %.0f times as large, or use Range.",
			formatNanoseconds(r.smallTiles.mean()), 1000/max(r.smallTiles.mean(), 1))
	case 2*r.callOfC.calls > int64(len(r.lengths)):
		return fmt.Sprintf("The kernel calls C every %s, so cgo itself dominates: give each call at least %.0f times as much work.",
			formatNanoseconds(r.callOfC.mean()), 1000/max(r.callOfC.mean(), 1))
	case r.isUsual(r.fewTiles):
		return fmt.Sprintf("There are too few tiles, %.0f for %.0f threads: cut the work into at least %.0f.",
			r.tiles/float64(r.calls), r.fewTiles.mean(), 4*r.fewTiles.mean())
	case r.gainsLittleThoughBusy():
		return fmt.Sprintf("Its threads are busy, yet it runs at %.1f times the speed of one thread. %s",
			r.serialLength()/r.busyLength.mean(), r.contentionCure())
	case 2*r.slowTile.calls > r.sharedCalls && 10*r.slowTile.calls > r.usualCalls:
		return fmt.Sprintf("The other threads wait %s for one slow %s.", formatNanoseconds(r.slowTile.mean()), r.slowTileCure())
	case 4*r.asleep.calls > r.usualCalls:
		return fmt.Sprintf("Workers were asleep in %d%% of the calls, which lost %s each: keep one Section open across this loop and the one before it.",
			100*r.asleep.calls/r.usualCalls, formatNanoseconds(r.asleep.mean()))
	}
	return ""
}

// isUsual reports whether a cause showed in most of the row's calls.
func (r *row) isUsual(e evidence) bool { return 2*e.calls > r.usualCalls }

// gainsLittleThoughBusy reports whether tiles take much longer when they run in parallel than on one thread.
func (r *row) gainsLittleThoughBusy() bool {
	const leastEfficiency = 0.6
	return len(r.lengths) > 1 && r.isUsual(r.busyLength) && r.serialLength() < leastEfficiency*r.busyThreads.mean()*r.busyLength.mean()
}

// contentionCure names the likely reasons why tiles slow each other.
func (r *row) contentionCure() string {
	const (
		valuesInLine = 16 // float32 values in a cache line
		otherwise    = "Otherwise they wait for a lock, for memory or for a core."
	)
	rank := slices.IndexFunc(r.description.Axes[:], func(a shape.Axis) bool { return a.Range == 0 })
	if rank < 0 {
		rank = len(r.description.Axes)
	}
	if rank > 1 && !r.merged {
		last := r.description.Axes[rank-1]
		if last.Tile > 1 && last.Tile < min(valuesInLine, last.Range) {
			return fmt.Sprintf("Tiles that are %d wide probably share cache lines: make them at least %d wide. %s", last.Tile, valuesInLine, otherwise)
		}
	}
	return "They may write to the same cache lines, as with one sum for each thread in a slice: use local variables or Scratch. " + otherwise
}

// slowTileCure returns the end of the sentence that begins "The other threads wait for one slow".
func (r *row) slowTileCure() string {
	if r.merged || r.description.Form == "Split" {
		return "part: use Compute1D, which spreads slow indices"
	}
	return "tile: make tiles smaller, or of more equal cost"
}
