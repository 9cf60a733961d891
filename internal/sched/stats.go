package sched

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// counters belong to one worker or record, and are added to once a loop, not once a tile.
type counters struct {
	tiles   atomic.Uint64
	steals  atomic.Uint64 // blocks claimed from others' shares
	alone   atomic.Uint64 // loops that ran on their caller alone
	wakeUps atomic.Uint64
}

func (c *counters) add(tiles, steals int) {
	if tiles > 0 {
		c.tiles.Add(uint64(tiles))
	}
	if steals > 0 {
		c.steals.Add(uint64(steals))
	}
}

// serialCounters count the loops that had no record. Such a loop adds to begun as it begins, and
// to alone as it ends.
type serialCounters struct {
	begun atomic.Uint64
	counters
}

// stopwatch adds up periods of time in one word, so that Stats can read it without a lock. The
// lowest bit is set while a period is under way. The other bits are the sum of all end times
// minus the sum of all start times.
type stopwatch struct{ word atomic.Int64 }

func (s *stopwatch) start(clock time.Duration) { s.word.Add(1 - 2*int64(clock)) }
func (s *stopwatch) stop(clock time.Duration)  { s.word.Add(2*int64(clock) - 1) }

func (s *stopwatch) read() time.Duration {
	word := s.word.Load()
	return time.Duration(word>>1) + time.Duration(word&1)*policy.Now()
}

// maximum is the highest value that Stats has reported for a total of stopwatches. They are not all
// read at one instant, so a total may be a little high, and the next one could otherwise be lower.
type maximum struct{ value atomic.Int64 }

func (m *maximum) raise(to time.Duration) time.Duration {
	for {
		old := m.value.Load()
		if old >= int64(to) || m.value.CompareAndSwap(old, int64(to)) {
			return max(time.Duration(old), to)
		}
	}
}

// Stats are documented in the root package.
type Stats struct {
	Loops         uint64
	TilesByThread []uint64
	Steals        uint64
	WakeUps       uint64

	RunningLoops int
	SerialLoops  uint64

	Busy, Spinning, Asleep time.Duration
}

// Stats sums the counters.
func (s *Scheduler) Stats() Stats {
	stats := Stats{TilesByThread: make([]uint64, s.Threads)}
	sum := func(thread int, c *counters) {
		stats.SerialLoops += c.alone.Load()
		stats.TilesByThread[thread] += c.tiles.Load()
		stats.Steals += c.steals.Load()
		stats.WakeUps += c.wakeUps.Load()
	}
	sum(0, &s.serial.counters)
	serialEnded := stats.SerialLoops
	serialBegun := s.serial.begun.Load()
	sum(0, &s.records.spares.counters)
	for l := range s.records.allKept() {
		sum(0, l.counters)
	}
	stats.Loops, stats.RunningLoops = s.records.count()
	stats.Loops += serialBegun
	stats.RunningLoops += int(serialBegun - serialEnded)
	for id := range s.workers {
		w := &s.workers[id]
		sum(id, &w.counters)
		busy, asleep := w.busy.read(), w.sleeping.read()
		stats.Busy += busy
		stats.Asleep += asleep
		stats.Spinning += max(w.serving.read()-busy-asleep, 0)
	}
	for n, total := range []*time.Duration{&stats.Busy, &stats.Spinning, &stats.Asleep} {
		*total = s.reported[n].raise(*total)
	}
	return stats
}
