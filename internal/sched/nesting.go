package sched

import (
	"slices"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// A caller that waits for a helper may help the loops that began inside its own, which it must
// wait for anyway. It helps no others, whose kernels might need a lock that it holds.

// nesting links a loop to its outer loops: those of the same scheduler that it began inside.
type nesting struct {
	outer    atomic.Pointer[loop] // the nearest outer loop
	skip     atomic.Pointer[loop] // an outer loop further out, which lets within take logarithmic time
	depth    atomic.Int32         // the number of outer loops
	hasInner atomic.Bool          // a loop has begun inside this one
}

// linkToOuter notes the loop that l begins inside, if there is one.
func (l *loop) linkToOuter() {
	for m := l.mark.Outer; m != nil; m = m.Outer {
		outer, isLoop := m.Loop.(*loop)
		if isLoop && outer.scheduler == l.scheduler {
			l.link(outer)
			return
		}
	}
}

// link makes outer the nearest outer loop of l. The skips are those of a skew-binary list: if the
// two skips from outer have the same length, l skips over both, and otherwise it skips to outer.
func (l *loop) link(outer *loop) {
	skip := outer
	once := outer.skip.Load()
	if once != nil {
		twice := once.skip.Load()
		if twice != nil && outer.depth.Load()-once.depth.Load() == once.depth.Load()-twice.depth.Load() {
			skip = twice
		}
	}
	l.depth.Store(outer.depth.Load() + 1)
	l.skip.Store(skip)
	l.outer.Store(outer)
	if !outer.hasInner.Load() {
		outer.hasInner.Swap(true)
	}
}

// unlink is called once the loop's last helper has left.
func (l *loop) unlink() {
	if l.outer.Load() != nil {
		l.outer.Store(nil)
		l.skip.Store(nil)
		l.depth.Store(0)
	}
	if l.hasInner.Load() {
		l.hasInner.Store(false)
	}
}

// within reports whether l began inside outer, at any depth. The answer is certain only for a thread that has
// joined l. Otherwise the loops may end, and their records be reused, while within follows the links.
func (l *loop) within(outer *loop) bool {
	goal := outer.depth.Load()
	for steps := l.depth.Load() - goal; steps > 0 && l != nil; steps-- {
		skip := l.skip.Load()
		if skip != nil && skip.depth.Load() >= goal {
			l = skip
		} else {
			l = l.outer.Load()
		}
		if l == outer {
			return true
		}
	}
	return false
}

// findInnerPlace takes a place in a loop that began inside l, if one has a vacancy.
func (l *loop) findInnerPlace() position {
	s := l.scheduler
	if !l.hasInner.Load() || s.queue.empty() {
		return position{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for other := range s.queue.withVacancies() {
		if !other.within(l) {
			continue
		}
		found := other.takePlace(1)
		if found.loop != nil {
			return found
		}
	}
	return position{}
}

// helpInner has the caller of l work at a place that findInnerPlace took.
func (l *loop) helpInner(at position) {
	defer at.vacate()
	if !at.share().join() {
		return
	}
	if !at.loop.within(l) { // the record has a new loop by now
		at.abandon()
		return
	}
	mark := marks.Enter(marks.Kernel, l.scheduler.Owner)
	defer mark.Leave()
	l.runner.help(at, mark, l.counters)
}

// listSleepingCaller asks that the caller of l be woken whenever an inner loop is announced.
func (s *Scheduler) listSleepingCaller(l *loop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue.sleepingCallers = append(s.queue.sleepingCallers, l)
	s.queue.sleepingCallerCount.Add(1)
}

func (s *Scheduler) unlistSleepingCaller(l *loop) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := slices.Index(s.queue.sleepingCallers, l)
	s.queue.sleepingCallers = slices.Delete(s.queue.sleepingCallers, index, index+1)
	s.queue.sleepingCallerCount.Add(-1)
}

// wakeOuterCallers needs mu. It wakes the sleeping callers of the loops that inner began inside.
func (s *Scheduler) wakeOuterCallers(inner *loop) {
	for _, l := range s.queue.sleepingCallers {
		if inner.within(l) {
			l.caller.wake()
		}
	}
}
