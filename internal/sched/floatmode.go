package sched

import (
	"runtime"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// All tiles of a loop run in one floating-point mode: the caller's, with whatever the flags add.
// Otherwise a result would depend on which thread ran the tile. A mode belongs to a thread, so a
// goroutine is locked to its thread while it is in any mode but the default.

// floatScope is what a caller holds during a loop for the sake of the loop's mode.
type floatScope struct {
	locked bool
	slot   threadSlot
}

// enterFloatScope adds the pool's flags to job.Flags, and sets job.FloatMode to the mode for all tiles. S may
// be nil. The caller must call leave on the result.
func enterFloatScope(s *Scheduler, job *Job) (scope floatScope) {
	if s != nil {
		job.Flags |= s.Flags
	}
	if job.Flags&DisableDenormals != 0 {
		job.FloatMode |= cpu.FlushDenormals
	}
	own := cpu.CurrentFloatMode()
	job.FloatMode |= own
	if own != 0 {
		// C may have set the mode and then called Go, which leaves the goroutine unlocked. Waking a worker can
		// create a thread, which would inherit the mode.
		runtime.LockOSThread()
		scope.locked = true
	} else if job.FloatMode != 0 && !job.HoldsThread {
		scope.slot = lockedCallers.take(&job.Contexts)
	}
	return scope
}

func (scope floatScope) leave() {
	if scope.locked {
		runtime.UnlockOSThread()
	}
	if scope.slot != 0 {
		lockedCallers.release(scope.slot)
	}
}
