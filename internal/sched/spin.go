package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

const pollsPerClockRead = 8

// SpinWhile reports false if mustWait still holds after the given time.
func SpinWhile(mustWait func() bool, spin time.Duration) bool {
	var start time.Duration
	for {
		for range 2 * pollsPerClockRead {
			cpu.Pause()
			if !mustWait() {
				return true
			}
		}
		clock := now()
		if start == 0 {
			start = clock
		} else if clock-start >= spin {
			return false
		}
	}
}

var clockStart = time.Now()

// now is also the preemption point of every spin loop: it checks its stack, so the
// collector can stop a spinner even on a thread that has lost its signals.
//
//go:noinline
func now() time.Duration { return time.Since(clockStart) }
