package sched

import (
	"math"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

type worker struct {
	scheduler  *Scheduler
	id         int
	alarm      chan struct{}
	nextToRing *worker
	_          [cpu.LineSize]byte

	// Only the worker writes these.
	position   position // it keeps this between loops, and watches the share there
	runner     runner
	mark       *marks.Mark
	clock      time.Duration // as it last read it
	alerts     uint32        // the scheduler's count, when it last found no reason to leave a loop
	leaving    bool          // it was called away, and is to give up its place
	dismissals uint64        // Serve returns once the scheduler's count differs from this
	deadline   time.Duration // or once the clock passes this
	yieldRound uint32        // the latest in which it has yielded
	mustPause  bool          // its next yield is a pause
	wokeAt     time.Duration
	permit     permit

	mayReportIdle bool // its latest loop may have tiles to give back, or shares that it skipped

	counters               counters
	serving, busy, resting stopwatch
	_                      [cpu.LineSize]byte
}

// Forever is the length of a Serve that only Dismiss ends.
const Forever = time.Duration(math.MaxInt64)

// Dismissals counts the calls of Dismiss.
func (s *Scheduler) Dismissals() uint64 { return s.dismissals.Load() }

// Dismiss makes every Serve return after its present block. It does not wait.
func (s *Scheduler) Dismiss() {
	s.dismissals.Add(1)
	s.alerts.Add(1)
	s.mu.Lock()
	for s.wakeLowest(s.Threads) != nil {
	}
	s.unlockAndRing()
}

// Serve makes the calling thread worker id, from 1 to Threads-1. It returns once
// Dismissals differs from the given count, or is awake after the given time. One
// thread at a time may be a given worker.
func (s *Scheduler) Serve(id int, dismissals uint64, length time.Duration) {
	w, start := &s.workers[id], now()
	w.dismissals, w.deadline = dismissals, Forever
	if length != Forever {
		w.deadline = start + length
	}
	w.serving.start(start)
	s.serving.Add(1)
	s.idle.claimPermits()
	clearLabels() // those of whoever made the pool
	for fault.ContainGoexit(w.serve) {
	}
	s.serving.Add(-1)
	w.moveTo(position{})
	w.permit.release()
	w.serving.stop(now())
}

func (w *worker) serve() {
	s := w.scheduler
	w.mark = marks.Enter(marks.Worker, s.Owner)
	defer w.mark.Leave()
	w.clock = now()
	var spin spinTimer
	spin.restart(w.clock)
	for !w.dismissed() && w.clock < w.deadline {
		if w.poll() {
			spin.restart(w.clock)
		}
		if w.mustYield() {
			w.yield()
		}
		idle := spin.elapsed(w.clock)
		maySpin := w.id < s.usable() && s.idle.maySpin(&w.permit, w.clock, idle)
		if w.mayReportIdle && (idle >= idleAfter || !maySpin) {
			w.reportIdle(idle)
		}
		if !maySpin {
			w.sleep()
			w.clock = now()
			w.wokeAt = w.clock
			spin.restart(w.clock)
		}
	}
}

func (w *worker) dismissed() bool { return w.scheduler.dismissals.Load() != w.dismissals }

// poll looks for work several times, and reports whether it found any. Then it reads the clock.
func (w *worker) poll() bool {
	s := w.scheduler
	for range pollsPerClockRead {
		if s.tasks.waiting() && w.runTask() {
			return true
		}
		if w.position.loop != nil && w.position.share().join() {
			w.help()
			return true
		}
		if !s.queue.empty() && w.mayHelp() {
			w.moveIfNeeded()
		}
		cpu.Pause()
	}
	s.Source.Poll()
	w.clock = now()
	return false
}

// help is the worker's stay in a loop that it has joined.
func (w *worker) help() {
	if !w.mayHelp() { // that has changed since it took the place
		w.position.abandon()
		w.moveTo(position{})
		return
	}
	w.busy.start(w.clock)
	defer w.afterLoop() // also if a kernel calls runtime.Goexit
	w.runner.help(w.position, w.mark, &w.counters)
}

// afterLoop has all that can wait until the worker has left, and so does not delay the caller.
func (w *worker) afterLoop() {
	clearLabels() // also those that a kernel set
	w.clock = now()
	w.busy.stop(w.clock)
	cut := &w.runner.cut
	w.mayReportIdle = !w.leaving && (cut.timed || cut.tracksEmptyShares())
	if w.leaving {
		w.leaving = false
		w.moveTo(position{})
	}
}

// calledAway reports, between two blocks, whether the worker should leave its loop.
func (w *worker) calledAway() bool {
	s := w.scheduler
	s.Source.Poll()
	if w.alerts != s.alerts.Load() && w.heedAlert() {
		w.leaving = true
	}
	if w.deadline != Forever && now() >= w.deadline {
		w.leaving = true
	}
	return w.leaving
}

// heedAlert reports whether the worker has a reason to leave its loop.
func (w *worker) heedAlert() bool {
	s := w.scheduler
	alerts := s.alerts.Load()
	if w.dismissed() || s.tasks.waiting() {
		return true
	}
	needed, looked := w.neededMoreElsewhere()
	if looked && !needed {
		w.alerts = alerts
	}
	return needed
}
