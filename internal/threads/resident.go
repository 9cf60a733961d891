package threads

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// residents serves a scheduler with the threads of a C pool. They get into Go
// through one long C loop, which a driver goroutine starts and sleeps in.
//
// Only one such loop can run at a time, since it holds the C pool's mutex.
// Whoever sets busy has the right to it, and ends by calling release.
type residents struct {
	scheduler *sched.Scheduler
	pool      bridge.Pool
	roster    *roster

	ids    sync.Map // from a pthread_t to its worker
	lastID atomic.Int32

	mu      sync.Mutex
	changed sync.Cond // busy, present or loans went down
	busy    bool
	shift   *sched.Shift // the latest; nil once its threads have left
	shared  bool         // C code may know the handle
	closed  bool
	loans   int
	attendance
	afterLoan
}

// FromCPool serves s with the threads of pool, and destroys that if it fails.
// A shared pool is one that C code may use at any time.
func FromCPool(s *sched.Scheduler, pool bridge.Pool, setup Setup, shared bool) (Source, error) {
	r := &residents{scheduler: s, pool: pool, roster: newRoster(setup, s.Threads()), shared: shared}
	r.changed.L = &r.mu
	s.Recall = r.recall
	if !shared && s.Threads() > 1 {
		r.mu.Lock()
		r.startDriver()
		r.mu.Unlock()
	}
	if err := r.roster.awaitStart(true); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// recall fetches the workers from C for a loop that has found none.
func (r *residents) recall(help func(thread int)) {
	if visit, last := r.takeTurn(help != nil); visit {
		r.visit(help, last)
	}
}

// takeTurn starts a driver, or reserves the C pool for a visit, or does neither.
func (r *residents) takeTurn(couldVisit bool) (visit, last bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.busy || r.loans > 0: // resume will notice the loop
	case r.closed:
	case couldVisit && r.mayVisit():
		r.busy = true
		r.visitsLeft--
		return true, r.visitsLeft == 0
	default:
		r.startDriver()
	}
	return false, false
}

// enter brings the C pool's threads into Go, and calls do on each with its
// worker, or with 0 on the calling thread.
func (r *residents) enter(thenSleep bool, do func(worker int)) {
	r.pool.Enter(thenSleep, func(thread uintptr) {
		if thread == 0 {
			do(0)
		} else if worker := r.workerOf(thread); worker < r.scheduler.Threads() {
			bridge.C.RestorePreemption()
			r.roster.start(worker)
			do(worker)
		}
	})
}

// workerOf numbers threads as they first come. Only an adopted pool on
// someone's executor can have more of them than there are workers.
func (r *residents) workerOf(thread uintptr) int {
	if worker, ok := r.ids.Load(thread); ok {
		return worker.(int)
	}
	worker := int(r.lastID.Add(1))
	r.ids.Store(thread, worker)
	return worker
}

// release ends a turn at the C pool, and begins the next if a loop is waiting.
func (r *residents) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busy = false
	r.resume()
}

// resume needs mu.
func (r *residents) resume() {
	if !r.busy && !r.closed && r.loans == 0 && r.scheduler.Wanted() {
		r.startDriver()
	}
	r.changed.Broadcast()
}

// evict returns once the workers are back in C. It needs mu, and loans or
// closed to be set, which keeps them there.
func (r *residents) evict() {
	if r.shift != nil {
		r.shift.End()
	}
	for r.busy {
		r.changed.Wait()
	}
}

func (r *residents) Close() error {
	r.mu.Lock()
	r.closed = true
	r.evict()
	for r.loans > 0 {
		r.changed.Wait()
	}
	r.stopQuietTimer()
	r.mu.Unlock()

	r.runExits()
	r.pool.Destroy()
	return r.roster.takeErrors()
}

// runExits undoes the setup on every thread that has had it.
func (r *residents) runExits() {
	if r.roster == nil || r.lastID.Load() == 0 {
		return
	}
	// Each thread waits for all, or it would take another's item.
	var exiting sync.WaitGroup
	exiting.Add(r.scheduler.Threads() - 1)
	r.pool.UseAllThreads()
	r.enter(true, func(worker int) {
		if worker != 0 {
			r.roster.exit(worker)
			exiting.Done()
		}
		exiting.Wait()
	})
}
