package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

const pollsPerClockRead = 8

// SpinWhile reports false if mustWait still holds after the given time.
func SpinWhile(mustWait func() bool, spin time.Duration) bool {
	var timer spinTimer
	for started := false; ; started = true {
		for range pollsPerClockRead {
			cpu.Pause()
			if !mustWait() {
				return true
			}
		}
		if !started { // only now, since most waits are over sooner
			timer.restart(now())
		} else if timer.elapsed(now()) >= spin {
			return false
		}
	}
}

// spinTimer times a spin. Some clocks move only every 15 ms, as on Windows, so while the clock
// stands still it counts the readings.
type spinTimer struct {
	start, latest time.Duration
	sameReadings  time.Duration
}

// pollTime is about how long the polls between two readings take.
const pollTime = 200 * time.Nanosecond

func (t *spinTimer) restart(clock time.Duration) { *t = spinTimer{start: clock, latest: clock} }

func (t *spinTimer) elapsed(clock time.Duration) time.Duration {
	t.sameReadings++
	if clock != t.latest {
		t.latest, t.sameReadings = clock, 0
	}
	return clock - t.start + t.sameReadings*pollTime
}

var clockStart = time.Now()

// now is also the preemption point of every spin loop: it checks its stack, so the
// collector can stop a spinner even on a thread that has lost its signals.
//
//go:noinline
func now() time.Duration { return time.Since(clockStart) }
