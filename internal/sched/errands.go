package sched

import (
	"sync"
	"sync/atomic"
)

// errands are tasks that a C pool asks the workers to run between loops.
type errands struct {
	count atomic.Int32 // of queue, for polling without the lock
	mu    sync.Mutex
	queue []func()
}

// Post has a worker run errand. It does not block.
func (s *Scheduler) Post(errand func()) {
	e := &s.errands
	e.mu.Lock()
	e.queue = append(e.queue, errand)
	e.count.Add(1)
	e.mu.Unlock()
	for id := 1; id < len(s.workers); id++ {
		if s.workers[id].wake(nil) {
			return
		}
	}
}

func (e *errands) waiting() bool { return e.count.Load() > 0 }

func (e *errands) runOne() bool {
	if !e.waiting() {
		return false
	}
	errand := e.take()
	if errand != nil {
		errand()
	}
	return errand != nil
}

func (e *errands) take() (errand func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := len(e.queue) - 1; last >= 0 {
		errand, e.queue[last] = e.queue[last], nil
		e.queue = e.queue[:last]
		e.count.Add(-1)
	}
	return errand
}
