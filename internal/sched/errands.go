package sched

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// errands are the tasks of a C pool that runs on the workers. They come before
// the next block of any loop.
type errands struct {
	count      atomic.Int32 // of queue, for polling without the lock
	unfinished atomic.Int32 // those and the running ones, each of which needs a worker
	mu         sync.Mutex
	queue      []func()
}

// Post has a worker run errand. It does not block.
func (s *Scheduler) Post(errand func()) {
	e := &s.errands
	e.unfinished.Add(1)
	e.mu.Lock()
	e.queue = append(e.queue, errand)
	e.count.Add(1)
	e.mu.Unlock()
	for id := s.asleep.next(0); id > 0 && !s.wakeWorker(id); {
		id = s.asleep.next(0)
	}
}

// HasErrands reports whether any that was posted has not ended.
func (s *Scheduler) HasErrands() bool { return s.errands.unfinished.Load() > 0 }

func (e *errands) waiting() bool { return e.count.Load() > 0 }

func (e *errands) take() (errand func()) {
	if !e.waiting() {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if last := len(e.queue) - 1; last >= 0 {
		errand, e.queue[last] = e.queue[last], nil
		e.queue = e.queue[:last]
		e.count.Add(-1)
	}
	return errand
}

func (w *worker) runErrand(errand func()) {
	defer w.scheduler.errands.unfinished.Add(-1)
	w.wakeOthers()
	w.permit.release()
	w.serving.stop(now()) // Stats leave out the time in C
	defer func() { w.serving.start(now()) }()
	defer marks.Enter(marks.CTask, nil).Leave()
	returned := false
	defer func() {
		if !returned { // Serve would outlive a Goexit, and the C loop wait for ever
			panic(fault.Capture(recover()))
		}
	}()
	errand()
	returned = true
}
