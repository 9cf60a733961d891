package policy

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/clock"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// PollsPerClockRead is how often a spinning thread looks for what it awaits between two readings of the clock.
const PollsPerClockRead = 8

const (
	// A thread that has spun for this long offers its CPU to other threads each time round. The thread
	// that it is waiting for may be waiting for that CPU.
	offerCPUAfter = 5 * time.Microsecond

	// An offer that takes this long was taken, so the thread shares its CPU with a busy one.
	sharedCPUAfter = 20 * time.Microsecond
)

// SpinWhile spins while mustWait holds. It gives up after the given time, and then reports false.
func SpinWhile(mustWait func() bool, spin time.Duration) bool {
	var timer spinTimer
	for started := false; ; started = true {
		for range PollsPerClockRead {
			cpu.Pause()
			if !mustWait() {
				return true
			}
		}
		if !started { // most waits are over by now, and never read the clock
			timer.restart(Now())
			continue
		}
		spun := timer.elapsed(Now())
		if spun >= spin {
			return false
		}
		if spun >= offerCPUAfter {
			yieldCPU()
		}
	}
}

// spinTimer times a spin. Some clocks move only in ticks of milliseconds, so while the clock
// stands still the timer estimates the time from the number of readings.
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

// Now reads the clock. It is never inlined, so that every spin loop makes a call at which Go can
// preempt it. The garbage collector can then stop a spinner even on a C thread that gets no
// preemption signals.
//
//go:noinline
func Now() time.Duration { return clock.Now() }
