package sched

import "sync/atomic"

// counters lie on a cache line that their thread writes anyway, and are added
// to once a loop, not once a tile.
type counters struct {
	loops, tiles, steals, wakeUps atomic.Uint64
}

func (c *counters) add(tiles, steals uint32) {
	if tiles > 0 {
		c.tiles.Add(uint64(tiles))
	}
	if steals > 0 {
		c.steals.Add(uint64(steals))
	}
}

// Stats are the totals since New.
type Stats struct {
	Loops         uint64
	TilesByThread []uint64
	Steals        uint64
	WakeUps       uint64
}

// Stats sums the counters.
func (s *Scheduler) Stats() Stats {
	stats := Stats{TilesByThread: make([]uint64, s.Threads())}
	sum := func(thread int, c *counters) {
		stats.Loops += c.loops.Load()
		stats.TilesByThread[thread] += c.tiles.Load()
		stats.Steals += c.steals.Load()
		stats.WakeUps += c.wakeUps.Load()
	}
	sum(0, &s.serial)
	for slot := range s.loops {
		sum(0, &s.loops[slot].counters)
		stats.Loops += (s.loops[slot].turns.Load() + 1) / 2
	}
	for id := range s.workers {
		sum(id, &s.workers[id].counters)
	}
	return stats
}
