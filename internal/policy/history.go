package policy

import "time"

// history remembers recent loops and bursts. It is a hash table with one key in each slot.
type history [256]struct {
	key  uint32
	past past
}

// past is what is known of a loop or a burst.
type past struct {
	// microseconds estimates how long it takes without help. The estimate rises at once to any longer time, and falls
	// by shortTime with each run. So a loop that is slow now and then stays known as slow, unless the wake-ups in
	// between would cost more than running it alone does.
	microseconds uint16
	runsAlone    uint8 // how many of its latest runs had no helper, up to provingRuns
}

const (
	// A loop runs without offers only after this many runs in which it had offers, but needed no helper.
	provingRuns = 4

	// longestEstimate limits how long one stalled run is remembered.
	longestEstimate = 60 * time.Millisecond
)

// unknown is the past of a new key. Its estimate can fall below shortTime in provingRuns.
var unknown = past{microseconds: uint16((provingRuns+1)*shortTime/time.Microsecond) - 1}

func (p past) work() time.Duration { return time.Duration(p.microseconds) * time.Microsecond }

func (p past) finishesAlone() bool { return p.runsAlone == provingRuns }

func (h *history) of(key uint32) past {
	slot := &h[key>>24]
	if slot.key != key {
		return unknown
	}
	return slot.past
}

// note lets a new key replace another only if it may come to run alone.
func (h *history) note(key uint32, work time.Duration, alone bool) {
	slot, p := &h[key>>24], h.of(key)
	if slot.key != key && work >= HelpDelay {
		return
	}
	estimate := min(max(p.work()-shortTime, work), longestEstimate)
	slot.key, slot.past = key, past{microseconds: uint16(estimate / time.Microsecond)}
	if alone {
		slot.past.runsAlone = min(p.runsAlone+1, provingRuns)
	}
}
