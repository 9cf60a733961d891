package sched

import (
	"sync/atomic"
	"time"
)

// Shift is a stretch of time in which threads serve as workers. Threads of
// our own serve one shift for life. Those of a C pool serve one for each stay
// in Go.
type Shift struct {
	scheduler *Scheduler
	deadline  time.Duration // 0 for none
	holders   atomic.Int32  // workers in a loop that they joined before the shift could expire
	awaited   atomic.Int32  // while positive, the workers that are still to come
	done      chan struct{}
	last      [maxLoops]ticket // as End found them; written before done is closed
}

// Begin starts a shift. Every Serve of the last one must have returned. With
// a positive length the shift is brief: the workers end it themselves after
// that time, between loops, or as soon as all of them would sleep. They do not
// while one of them is still to come, until StopAwaiting.
func (s *Scheduler) Begin(length time.Duration) *Shift {
	shift := &Shift{scheduler: s, done: make(chan struct{})}
	if length > 0 {
		shift.deadline = now() + length
		shift.awaited.Store(int32(s.Threads() - 1))
	}
	s.shift.Store(shift)
	return shift
}

// End makes every Serve return once the loops that are open now have no tile
// left for it. It does not wait, and may be called again.
func (shift *Shift) End() {
	s := shift.scheduler
	if !s.shift.CompareAndSwap(shift, nil) {
		return
	}
	for slot := range s.loops {
		shift.last[slot] = s.loops[slot].ticket()
	}
	for id := 1; id < len(s.workers); id++ {
		s.workers[id].wake(nil)
	}
	close(shift.done)
}

// StopAwaiting lets a brief shift whose time is up end without the workers that have not come.
func (shift *Shift) StopAwaiting() {
	shift.awaited.Swap(0)
	shift.expire()
}

// expire ends a shift whose time is up, unless a worker is still to come, or in a
// loop from before: the C pool is not free until that one leaves, so the others
// may as well go on serving. That worker calls expire in its turn.
func (shift *Shift) expire() {
	if shift.awaited.Load() <= 0 && shift.holders.Load() == 0 {
		shift.End()
	}
}

func (w *worker) helpInShift(shift *Shift, l *loop, seen ticket) {
	if shift.brief() && (!w.overdue || shift.awaited.Load() > 0) {
		shift.holders.Add(1)
		defer shift.holders.Add(-1)
	}
	w.help(l, seen)
}

// finishShift helps the loops that another worker may have joined before the
// end. No new shift can begin until that worker is out, so leaving it alone
// with a long loop would idle all the others.
func (w *worker) finishShift(shift *Shift) {
	<-shift.done
	for slot := range w.scheduler.loops {
		l := w.scheduler.loops[slot]
		if t := l.ticket(); t.loopsSince(shift.last[slot]) == 0 && w.wants(l, t) {
			w.drained[slot] = t
			w.help(l, t)
		}
	}
}

// Done is closed by End.
func (shift *Shift) Done() <-chan struct{} { return shift.done }

func (shift *Shift) on() bool                     { return shift.scheduler.shift.Load() == shift }
func (shift *Shift) brief() bool                  { return shift.deadline != 0 }
func (shift *Shift) overdue(t time.Duration) bool { return shift.brief() && t > shift.deadline }

// Wanted reports whether an open loop has a ticket that no worker has drained.
// Such a loop may have called Recall too early, or counted on a shift that was
// ending. No thread may be serving.
func (s *Scheduler) Wanted() bool {
	for slot := range s.loops {
		l := s.loops[slot]
		if t := l.ticket(); t.open() && s.Limit() > 1 && !s.anyDrained(slot, t) {
			return true
		}
	}
	return false
}

func (s *Scheduler) anyDrained(slot int, t ticket) bool {
	for id := range s.workers {
		if s.workers[id].drained[slot] == t {
			return true
		}
	}
	return false
}
