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
	// WakeUps counts the times that a sleeping worker was woken for a loop or a section.
	WakeUps uint64

	// RunningLoops is how many loops have begun and not yet returned.
	RunningLoops int
	// SerialLoops counts the loops that ran on their caller alone.
	SerialLoops uint64

	// Busy, Spinning and Asleep are the time that all workers together have spent in loops,
	// awake between loops, and asleep. They never fall. None of them counts the time that
	// workers spend in C, during a Lend or idle after one.
	Busy, Spinning, Asleep time.Duration
}

// Stats returns the pool's totals. The pool always keeps them, and reading them delays no loop.
// They include every loop that has returned, and may include parts of running ones. A nil pool
// counts nothing.
func (p *Pool) Stats() Stats { return Stats(p.inner().Stats()) }
