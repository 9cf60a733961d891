package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// tasks is the work that a C pool has posted, if the workers are its executor. A worker runs a task
// before its next block of any loop. The list changes under the scheduler's lock.
type tasks struct {
	list       []func()
	count      atomic.Int32 // len(list), for polling without the lock
	unfinished atomic.Int32 // the listed tasks and the running ones
}

// Post has a worker run task. It does not wait for that.
func (s *Scheduler) Post(task func()) {
	t := &s.tasks
	t.unfinished.Add(1)
	s.mu.Lock()
	t.list = append(t.list, task)
	t.count.Add(1)
	s.alerts.Add(1)
	s.wakeLowest(s.Threads)
	s.unlockAndWake()
}

// HasTasks reports whether any task is waiting or running.
func (s *Scheduler) HasTasks() bool { return s.tasks.unfinished.Load() > 0 }

func (t *tasks) waiting() bool { return t.count.Load() > 0 }

func (s *Scheduler) takeTask() (task func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.tasks
	last := len(t.list) - 1
	if last < 0 {
		return nil
	}
	task, t.list[last] = t.list[last], nil
	t.list = t.list[:last]
	t.count.Add(-1)
	return task
}

// runTask reports false if other workers have taken all the tasks.
func (w *worker) runTask() bool {
	s := w.scheduler
	task := s.takeTask()
	if task == nil {
		return false
	}
	defer s.tasks.unfinished.Add(-1)
	w.moveTo(position{})
	w.policy.StopSpinning()
	w.serving.stop(policy.Now()) // Stats leave out the time in C
	runInC(task)
	w.clock = policy.Now()
	w.serving.start(w.clock)
	return true
}

func runInC(task func()) {
	defer marks.Enter(marks.CTask, nil).Leave()
	returned := false
	defer func() {
		// A Goexit becomes a panic. Otherwise Serve would go on, and the C loop would wait for ever.
		if !returned {
			panic(fault.Capture(recover()))
		}
	}()
	task()
	returned = true
}
