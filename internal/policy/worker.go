package policy

import "time"

// Worker is the policy's state for one worker. Only that worker uses it.
type Worker struct {
	Pool *Pool

	idle      spinTimer
	permit    spinPermit
	busySince time.Duration // when it last woke or gave way
}

// NoteRunning is called once the worker runs, after Pool.NoteWaking.
func (w *Worker) NoteRunning(clock time.Duration) {
	load.runningWorkers.Add(1)
	w.busySince = clock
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
	if Saturated() || !w.permit.hold(p.id, clock) {
		return false, idle
	}
	offerCPU(idle)
	return true, idle
}

// StopSpinning lets another worker spin in this one's stead.
func (w *Worker) StopSpinning() { w.permit.release() }

// MustGiveWay reports whether the worker should leave any loop that it is in, and call GiveWay.
func (w *Worker) MustGiveWay(clock time.Duration) bool {
	w.Pool.clock.update(clock)
	return clock-w.busySince >= costlyGiveWayAfter
}

// GiveWay lets the rest of the program use the worker's processor for a moment.
func (w *Worker) GiveWay() {
	if !load.hasIdleProcessor() {
		load.runningWorkers.Add(-1)
		clock := Now()
		load.noteHandover(clock)
		pollOrYield(clock)
		load.runningWorkers.Add(1)
	}
	w.busySince = Now()
}
