package sched

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// counters lie on a cache line that their thread writes anyway, and are added to
// once a loop, not once a tile.
type counters struct {
	// In a record, loops goes up as a loop begins and again as it ends, so it is
	// odd while the record is taken. For serial loops it counts those that have
	// begun, and alone those that have ended.
	loops, alone atomic.Uint64

	tiles, wakeUps atomic.Uint64
	steals, probes atomic.Uint64 // blocks claimed from others' shares, and tries at that
}

func (c *counters) add(tiles, steals, probes int) {
	if tiles > 0 {
		c.tiles.Add(uint64(tiles))
	}
	if probes > 0 {
		c.steals.Add(uint64(steals))
		c.probes.Add(uint64(probes))
	}
}

// stopwatch sums periods of time in one word: twice the sum of their ends less
// their starts, plus one while a period is under way.
type stopwatch struct{ word atomic.Int64 }

func (s *stopwatch) start(clock time.Duration) { s.word.Add(1 - 2*int64(clock)) }
func (s *stopwatch) stop(clock time.Duration)  { s.word.Add(2*int64(clock) - 1) }

func (s *stopwatch) read() time.Duration {
	word := s.word.Load()
	return time.Duration(word>>1) + time.Duration(word&1)*now()
}

// maximum keeps a total of stopwatches from falling. They are not read at one instant,
// so a reading may be a little high.
type maximum struct{ value atomic.Int64 }

func (m *maximum) raise(to time.Duration) time.Duration {
	for {
		if old := m.value.Load(); old >= int64(to) || m.value.CompareAndSwap(old, int64(to)) {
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
	if bubble.Inside() {
		return bubble.Call(s.Stats) // for the real clock
	}
	stats := Stats{TilesByThread: make([]uint64, s.Threads)}
	sum := func(thread int, c *counters) {
		stats.SerialLoops += c.alone.Load()
		stats.TilesByThread[thread] += c.tiles.Load()
		stats.Steals += c.steals.Load()
		stats.WakeUps += c.wakeUps.Load()
	}
	sum(0, &s.serial)
	stats.Loops = s.serial.loops.Load()
	stats.RunningLoops = int(stats.Loops - stats.SerialLoops)
	for records := []*loop{s.root}; len(records) > 0; records = records[1:] {
		if l := records[0]; l != nil {
			sum(0, &l.counters)
			loops := l.counters.loops.Load()
			stats.Loops += (loops + 1) / 2
			stats.RunningLoops += int(loops % 2)
			records = append(records, l.children[0].Load(), l.children[1].Load())
		}
	}
	for id := range s.workers {
		w := &s.workers[id]
		sum(id, &w.counters)
		busy, asleep := w.busy.read(), w.resting.read()
		stats.Busy += busy
		stats.Asleep += asleep
		stats.Spinning += max(w.serving.read()-busy-asleep, 0)
	}
	for n, total := range []*time.Duration{&stats.Busy, &stats.Spinning, &stats.Asleep} {
		*total = s.reported[n].raise(*total)
	}
	return stats
}
