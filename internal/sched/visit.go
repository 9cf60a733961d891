package sched

import (
	"sync"
	"sync/atomic"
)

// visitors are threads that serve no shift, and have come for one loop only.
type visitors struct {
	working atomic.Int32
	mu      sync.Mutex
	news    sync.Cond // working has reached 0, or tiles were offered
}

// visitBy works on the loop as the given thread. It stays for as long as other
// visitors are at work, since they may give tiles back and nothing could recall it.
func (l *loop) visitBy(thread int) {
	w, v := &l.scheduler.workers[thread], &l.visitors
	defer func() { w.drained[l.slot] = l.ticket() }()
	for again := true; again; again = v.working.Load() > 0 {
		seen := l.ticket()
		l.workAsVisitor(w)
		quiet := func() bool { return v.working.Load() > 0 && l.ticket() == seen }
		if !spinWhile(quiet, l.scheduler.spin) {
			v.mu.Lock()
			for quiet() {
				v.news.Wait()
			}
			v.mu.Unlock()
		}
	}
}

func (l *loop) workAsVisitor(w *worker) {
	l.visitors.working.Add(1)
	defer func() {
		if l.visitors.working.Add(-1) == 0 {
			l.visitors.wake()
		}
	}()
	if w.id == 0 {
		l.workAsCaller()
	} else {
		w.help(l, l.ticket())
	}
}

func (v *visitors) wake() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.news.Broadcast()
}
