package sched

import "sync/atomic"

// sleeper lets one goroutine sleep until something changes. That goroutine
// calls prepare, looks for the change once more, and then calls wait or
// cancel. Others make the change and then call wake. Each side writes before
// it reads, so at least one of them sees the other.
type sleeper struct {
	asleep atomic.Bool
	alarm  chan struct{}
}

func (s *sleeper) init()    { s.alarm = make(chan struct{}, 1) }
func (s *sleeper) prepare() { s.asleep.Swap(true) }
func (s *sleeper) wait()    { <-s.alarm }

// cancel ends the sleep. Of all who try, one succeeds. If that is the sleeper
// it may go on; anyone else must ring, and the sleeper must wait for that.
func (s *sleeper) cancel() bool { return s.asleep.Load() && s.asleep.CompareAndSwap(true, false) }
func (s *sleeper) ring()        { s.alarm <- struct{}{} }

func (s *sleeper) wake() {
	if s.cancel() {
		s.ring()
	}
}

// park puts a worker to sleep unless there is something for it to do.
func (w *worker) park(shift *Shift) {
	s := w.scheduler
	w.permit.release()
	everyoneSleeps := int(s.sleepers.Add(1)) == s.Threads()-1 // first, so that it never counts too few
	w.sleeper.prepare()
	needed := w.needed(shift)
	s.note(eventSleepers, w.id) // after that look, so that tests know that only a wake-up can bring the worker
	if needed {
		if w.sleeper.cancel() {
			s.sleepers.Add(-1)
			s.note(eventSleepers, w.id)
			return
		}
	} else if everyoneSleeps && shift.brief() {
		shift.End()
	}
	w.sleeper.wait()

	// Waking is a tree, so that the caller pays for one thread only.
	if l := w.wokenFor; l != nil {
		w.counters.wakeUps.Add(1)
		s.note(eventWoken, w.id)
		if t := l.ticket(); t.open() {
			l.wakeWorkers(w.id, l.laneOf(w.id)+1, 2)
		}
	}
}

func (w *worker) needed(shift *Shift) bool {
	s := w.scheduler
	for slot := range s.loops {
		if l := s.loops[slot]; w.wants(l, l.ticket()) {
			return true
		}
	}
	return !shift.on() || s.errands.waiting()
}

// wake reports whether the worker was asleep. It will wake others for l.
func (w *worker) wake(l *loop) bool {
	if !w.sleeper.cancel() {
		return false
	}
	w.scheduler.sleepers.Add(-1)
	w.scheduler.claimPermits()
	w.wokenFor = l
	w.sleeper.ring()
	return true
}

// anyAway reports whether summon has anything to do.
func (s *Scheduler) anyAway() bool { return s.shift.Load() == nil || s.sleepers.Load() > 0 }

// summon follows a change of the ticket, and sees to it that workers come.
func (l *loop) summon(thread int, help func(thread int)) {
	if l.scheduler.shift.Load() == nil {
		l.scheduler.Recall(help)
	} else {
		l.wakeWorkers(thread, 1, 1)
	}
}

// wakeWorkers wakes the first count sleepers that have a lane in l, from the
// given lane on.
func (l *loop) wakeWorkers(thread, lane, count int) {
	s := l.scheduler
	if s.sleepers.Load() == 0 {
		return
	}
	limit := s.Limit()
	for end := min(l.ticket().lanes(), limit); lane < end && count > 0; lane++ {
		if w := l.workerAt(lane, limit-1); w.wake(l) {
			s.noteWake(thread, w.id)
			count--
		}
	}
}
