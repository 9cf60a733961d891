package pthreadpool

// Stats are a pool's totals since it was made. They count Go loops only.
type Stats struct {
	// Loops counts the loops that had at least one tile.
	Loops uint64
	// TilesByThread has an entry for each thread. Entry 0 is all callers together.
	TilesByThread []uint64
	// Steals counts the times that a thread took tiles from another's share.
	Steals uint64
	// WakeUps counts the times that a sleeping worker was woken for a loop.
	WakeUps uint64
}

// Stats reads counters that are always kept. It includes every loop that has
// returned, and may include parts of running ones. A nil pool counts nothing.
func (p *Pool) Stats() Stats {
	if p.schedulerOrNil() == nil {
		return Stats{TilesByThread: make([]uint64, 1)}
	}
	return Stats(p.scheduler.Stats())
}
