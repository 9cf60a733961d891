package policy

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Worker is the policy's state for one worker. Only that worker uses it.
type Worker struct {
	Pool *Pool
	Busy *marks.Busy // its goroutine's, which the loops that its tiles call update too

	idle   spinTimer
	permit spinPermit
}

// NoteRunning is called once the worker runs, after Pool.NoteWaking.
func (w *Worker) NoteRunning() { load.runningWorkers.Add(1) }

// NoteRested is called as the worker begins to serve, and after each sleep.
func (w *Worker) NoteRested(clock time.Duration) {
	*w.Busy = marks.Busy{Since: clock, IsWorker: true}
	w.idle.restart(clock)
}

// NoteStopping undoes NoteRunning and Pool.NoteWaking. It is called as the worker falls asleep or leaves.
func (w *Worker) NoteStopping() {
	load.noteHandover(Now())
	load.runningWorkers.Add(-1)
	w.Pool.awake.Add(-1)
}

// NoteWork is called when the worker has found work, and so begins its spin afresh.
func (w *Worker) NoteWork(clock time.Duration) { w.idle.restart(clock) }

// MaySpin is called whenever the worker has looked for work. It reports whether the worker should look
// again or sleep, and for how long it has been idle.
func (w *Worker) MaySpin(clock time.Duration) (spin bool, idle time.Duration) {
	p := w.Pool
	idle = w.idle.elapsed(clock)
	if idle >= p.spinNow() || p.yieldWorkers.Load() && !p.inSection() {
		return false, idle
	}
	return !Saturated() && w.permit.hold(p.id, clock), idle
}

// OfferCPU is called each time round a spin. It returns the time at which the worker goes on.
func (w *Worker) OfferCPU(clock, idle time.Duration) time.Duration {
	if idle < offerCPUAfter {
		return clock
	}
	yieldCPU()
	after := Now()
	if after-clock < sharedCPUAfter {
		return after
	}
	seekIdleCPU()
	return Now()
}

// StopSpinning lets another worker spin in this one's stead.
func (w *Worker) StopSpinning() { w.permit.release() }

// MustGiveWay reports whether the worker should leave any loop that it is in, and call GiveWay.
func (w *Worker) MustGiveWay(clock time.Duration) bool {
	w.Pool.clock.update(clock)
	if w.Busy.GaveWay { // in a loop that one of its tiles called
		w.Busy.Since, w.Busy.GaveWay = clock, false
	}
	if clock-w.Busy.Since < lockedGiveWayAfter {
		return false
	}
	if load.hasIdleProcessor() {
		w.Busy.Since = clock
		return false
	}
	return true
}

// GiveWay lets the rest of the program use the worker's processor for a moment.
func (w *Worker) GiveWay() {
	givingWay.workers.Add(1)
	load.runningWorkers.Add(-1)
	load.noteHandover(Now())
	pollOrYield()
	load.runningWorkers.Add(1)
	givingWay.workers.Add(-1)
	w.Busy.Since = Now()
}
