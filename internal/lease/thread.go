package lease

import (
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// enter is the stay in Go of one of the C pool's threads.
func (l *Lease) enter(term clib.Term, thread uintptr) {
	worker, exiting := l.admit(term, thread)
	switch {
	case worker == 0:
	case exiting != nil:
		l.preparer.Exit(worker)
		exiting.Done()
		exiting.Wait() // or it would take the item of a thread that has not come
	default:
		clib.RestorePreemption()
		l.preparer.Start(worker)
		l.serve(term, worker)
	}
}

// admit returns the thread's worker, or 0 if it is too late. The library lets threads
// take any item, so they are numbered as they first come. Only a wrapped pool can have
// more of them than there are workers.
func (l *Lease) admit(term clib.Term, thread uintptr) (worker int, exiting *sync.WaitGroup) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers[thread] == 0 {
		l.workers[thread] = 1 + len(l.workers)%(l.scheduler.Threads-1)
	}
	if worker = l.workers[thread]; !l.isOn(term) || l.present[worker] {
		return 0, nil
	}
	l.present[worker] = true
	return worker, l.exiting
}

// Excludes reports whether a thread is certainly none of the pool's.
func (l *Lease) Excludes(thread uintptr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.workers) >= l.scheduler.Threads-1 && l.workers[thread] == 0
}

func (l *Lease) isOn(term clib.Term) bool { return l.term == term && l.state != inC }

func (l *Lease) serve(term clib.Term, worker int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.isOn(term) {
		if settled := l.settled; l.state == leavingGo {
			l.mu.Unlock()
			if !SpinUntil(settled) {
				<-settled
			}
			l.mu.Lock()
			continue
		}
		// The workers watch the time too: while they are busy, Go may not run the timer.
		dismissals, length := l.scheduler.Dismissals(), sched.Forever
		if l.shared && l.stragglers == 0 {
			length = sharedTerm
		}
		l.serving++
		l.mu.Unlock()
		l.scheduler.Serve(worker, dismissals, length)
		l.mu.Lock()
		l.serving--
		l.afterServe()
	}
}

// afterServe needs mu. In Go, a thread has returned as a straggler or because its time is up.
func (l *Lease) afterServe() {
	if l.state == inGo {
		if l.stragglers = max(l.stragglers-1, 0); l.stragglers == 0 {
			l.leave()
		}
	} else if l.serving == 0 {
		l.end()
	}
}

// SpinUntil waits a little for left to be closed, and reports whether it was. Workers that were
// spinning leave within microseconds, far sooner than a sleeper would wake.
func SpinUntil(left <-chan struct{}) bool {
	stillOpen := func() bool {
		select {
		case <-left:
			return false
		default:
			return true
		}
	}
	return sched.SpinWhile(stillOpen, 20*time.Microsecond)
}

// runExits undoes the setup on every thread that has had it.
func (l *Lease) runExits() {
	var exiting sync.WaitGroup
	l.locked(func() {
		if l.preparer != nil && len(l.workers) > 0 {
			exiting.Add(l.scheduler.Threads - 1)
			l.exiting = &exiting
			l.newTerm()
			l.driver.Begin(l.term)
		}
	})()
	exiting.Wait()
}
