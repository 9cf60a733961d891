package pthreadpool

import "time"

// Stats are a pool's totals since it was made, its views included. They leave out the
// loops that C code runs on a lent handle.
type Stats struct {
	// Loops counts the loops that had at least one tile.
	Loops uint64
	// TilesByThread has an entry for each worker. Entry 0 is all callers together.
	TilesByThread []uint64
	// Steals counts the blocks of tiles that a thread took from another's share.
	Steals uint64
	// WakeUps counts the times that a sleeping worker was woken for a loop.
	WakeUps uint64

	// RunningLoops is how many loops have begun and not yet returned.
	RunningLoops int
	// SerialLoops counts the loops that ran on their caller alone.
	SerialLoops uint64

	// Busy, Spinning and Asleep are the time of all workers together: in loops, awake
	// between them, and asleep. They never fall. Time that they spend in C, in a Lend or
	// idle after one, is in none.
	Busy, Spinning, Asleep time.Duration
}

// Stats reads counters that are always kept, with no lock, in a time that grows with the
// threads and with the most loops that ever overlapped. It includes every loop that has
// returned, and may include parts of running ones. A nil pool counts nothing.
func (p *Pool) Stats() Stats { return Stats(p.inner().Stats()) }
