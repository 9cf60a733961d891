package sched

import "sync/atomic"

// The records of a scheduler form a binary tree that only grows. A caller takes
// the first free one on its way down. So a lone caller touches only the root, and
// a search costs in proportion to the loops that are running now, not to the
// most that ever ran.
type branch struct {
	parent   *loop
	children [2]atomic.Pointer[loop]
	users    [2]atomic.Int32 // the callers that are in each child's subtree
}

func (l *loop) taken() bool { return l.counters.loops.Load()%2 == 1 }

func (s *Scheduler) takeRecord() *loop {
	for l := s.root; ; {
		if loops := l.counters.loops.Load(); loops%2 == 0 && l.counters.loops.CompareAndSwap(loops, loops+1) {
			return l
		}
		side := 0
		if l.users[1].Load() < l.users[0].Load() {
			side = 1
		}
		if l.children[side].Load() == nil {
			l.children[side].CompareAndSwap(nil, newLoop(s, l))
		}
		l.users[side].Add(1)
		l = l.children[side].Load()
	}
}

func (l *loop) release() {
	l.counters.loops.Add(1)
	for ; l.parent != nil; l = l.parent {
		side := 0
		if l.parent.children[1].Load() == l {
			side = 1
		}
		l.parent.users[side].Add(-1)
	}
}

// overlapping reports whether a record other than the root is taken.
func (s *Scheduler) overlapping() bool { return s.root.users[0].Load()+s.root.users[1].Load() > 0 }

// each visits every record of l's subtree that is taken, and some that are not.
func (l *loop) each(visit func(*loop)) {
	visit(l)
	for side := range l.children {
		if l.users[side].Load() > 0 {
			l.children[side].Load().each(visit)
		}
	}
}

// neediest is the loop with the fewest helpers, of those that have room for one.
func (s *Scheduler) neediest() (found *loop) {
	fewest := s.Threads
	s.root.each(func(l *loop) {
		if now := l.load(); now.hasRoom() && now.helpers() < fewest {
			found, fewest = l, now.helpers()
		}
	})
	return found
}
