package profile

import "fmt"

// advice returns one sentence on what wastes the row's time, or "" if little is wasted. Sleeping
// workers are the last cause that it considers, because workers also fall asleep while a badly tiled
// loop leaves them idle.
func (r *row) advice() string {
	switch {
	case isMuch(r.turnWait, r.total()):
		return fmt.Sprintf("A call waits %s for its turn: use the pool's methods or legacyabi.ConcurrentHandle, whose loops overlap.",
			formatNanoseconds(float64(r.turnWait)/float64(r.calls)))
	case r.isUsual(r.short):
		return fmt.Sprintf("The loop has only %s of work, too little to gain from threads: run it on a nil pool, or merge it with another.",
			formatNanoseconds(r.short.mean()))
	case r.isUsual(r.smallTiles):
		return fmt.Sprintf("A tile takes only %s, so the calls dominate: make tiles at least %.0f times as large, or use Range.",
			formatNanoseconds(r.smallTiles.mean()), 1000/max(r.smallTiles.mean(), 1))
	case r.isUsual(r.fewTiles):
		return fmt.Sprintf("There are too few tiles, %.0f for %.0f threads: cut the work into at least %.0f.",
			r.tiles/float64(r.calls), r.fewTiles.mean(), 4*r.fewTiles.mean())
	case 2*r.slowTile.calls > r.sharedCalls && 10*r.slowTile.calls > r.calls:
		return fmt.Sprintf("The other threads wait %s for one slow %s.", formatNanoseconds(r.slowTile.mean()), r.slowTileCure())
	case 4*r.asleep.calls > r.calls:
		return fmt.Sprintf("Workers were asleep in %d%% of the calls, which lost %s each: put the loops in a Section, or raise WithSpin.",
			100*r.asleep.calls/r.calls, formatNanoseconds(r.asleep.mean()))
	}
	return ""
}

// isUsual reports whether a cause showed in most of the row's calls.
func (r *row) isUsual(e evidence) bool { return 2*e.calls > r.calls }

// slowTileCure returns the end of the sentence that begins "The other threads wait for one slow".
func (r *row) slowTileCure() string {
	if r.merged || r.description.Form == "Split" {
		return "part: use Compute1D, which spreads slow indices"
	}
	return "tile: make tiles smaller, or of more equal cost"
}
