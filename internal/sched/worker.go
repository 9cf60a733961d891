package sched

import (
	"math"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

type worker struct {
	scheduler *Scheduler
	id        int
	alarm     chan struct{}
	_         [cpu.LineSize]byte

	// Only the worker writes these.
	mark       *marks.Mark
	dismissals uint64        // the scheduler's count, for as long as it is to serve
	deadline   time.Duration // for that
	overlaps   uint32        // the scheduler's count, when it last chose a loop
	woken      bool          // and has not yet woken others
	permit     permit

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
	for id := 1; id < s.Threads; id++ {
		s.wakeWorker(id)
	}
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
	s.claimPermits()
	clearLabels() // those of whoever made the pool
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(w.serve)
	}
	w.permit.release()
	w.serving.stop(now())
}

func (w *worker) serve() {
	s := w.scheduler
	w.mark = marks.Enter(marks.Worker, s.Owner)
	defer w.mark.Leave()
	clock := now()
	for lastWork := clock; !w.dismissed() && clock < w.deadline; {
		worked := w.poll()
		if clock = now(); worked {
			lastWork = clock
		}
		if !w.maySpin(clock, clock-lastWork) {
			w.sleep()
		} else if !w.sleepIfWanted(clock) {
			continue
		}
		clock = now()
		lastWork = clock
	}
}

func (w *worker) dismissed() bool { return w.scheduler.dismissals.Load() != w.dismissals }

// poll looks for work several times, and reports whether it found any.
func (w *worker) poll() bool {
	s := w.scheduler
	for range pollsPerClockRead {
		if errand := s.errands.take(); errand != nil {
			w.runErrand(errand)
			return true
		}
		if l := w.choose(); l != nil {
			w.help(l)
			return true
		}
		cpu.Pause()
	}
	s.FetchErrands()
	return false
}

// choose returns the loop that the worker should join, if any.
func (w *worker) choose() *loop {
	s := w.scheduler
	if w.overlaps = s.overlaps.Load(); w.id >= s.usable() {
		return nil
	}
	return s.neediest()
}

func (w *worker) help(l *loop) {
	s := w.scheduler
	w.busy.start(now())
	defer func() { w.busy.stop(now()) }()
	if !l.join() || w.id >= s.usable() { // the record may have a new loop by now
		l.leave(false)
		return
	}
	if s.overlapping() {
		w.overlaps-- // others may have chosen the same loop just now, so it looks again after a block
	}
	w.wakeOthers()
	l.contexts.setLabels()
	defer clearLabels() // also those that a kernel set
	l.help(w.id, w.mark, &w.counters, w)
}

// calledAway reports, between two blocks, whether the worker should leave l.
func (w *worker) calledAway(l *loop) bool {
	s := w.scheduler
	s.FetchErrands()
	if w.dismissed() || s.errands.waiting() || w.deadline != Forever && now() >= w.deadline {
		return true
	}
	if w.overlaps == s.overlaps.Load() {
		return false
	}
	other := w.choose()
	return other != nil && other.load().helpers()+1 < l.load().helpers()
}
