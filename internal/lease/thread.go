//go:build cgo && unix

package lease

import (
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// enter is what each of the C pool's threads runs in Go during a term.
func (l *Lease) enter(term sharing.Term, thread uintptr) {
	worker, exiting := l.admit(term, thread)
	switch {
	case worker == 0:
	case exiting != nil:
		l.preparer.Exit(worker)
		exiting.Done()
		exiting.Wait() // the threads must return to C together; see the package comment
	default:
		cthread.RestorePreemption()
		l.preparer.Start(worker)
		l.serve(term, worker)
	}
}

// admit returns the thread's worker number, or 0 if the term is over or already has that worker.
// The library lets any thread take any item, so threads are numbered in the order in which they
// first come. Only in a wrapped pool can there be more threads than workers; they then share numbers.
func (l *Lease) admit(term sharing.Term, thread uintptr) (worker int, exiting *sync.WaitGroup) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers[thread] == 0 {
		l.workers[thread] = 1 + len(l.workers)%(l.scheduler.Threads-1)
	}
	worker = l.workers[thread]
	if !l.isOn(term) || l.present[worker] {
		return 0, nil
	}
	l.present[worker] = true
	return worker, l.exiting
}

// ExcludesCallingThread reports whether the C thread that has called this goroutine is certainly
// not one of the pool's. That is known only once all of the pool's threads have been in Go.
func (l *Lease) ExcludesCallingThread() bool {
	thread := cthread.Current()
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.workers) >= l.scheduler.Threads-1 && l.workers[thread] == 0
}

func (l *Lease) isOn(term sharing.Term) bool { return l.term == term && l.state != inC }

// serve works for the scheduler until the term ends.
func (l *Lease) serve(term sharing.Term, worker int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.isOn(term) {
		if l.state == leavingGo {
			leavingOver := l.leavingOver
			l.mu.Unlock()
			<-leavingOver
			l.mu.Lock()
			continue
		}
		dismissals, length := l.scheduler.Dismissals(), sched.Forever
		if l.shared && l.inLongBlock == 0 {
			// The workers watch the clock too, since Go may not run the timer while they are all busy.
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

// afterServe takes the next step once a worker has returned from Serve. The caller holds mu.
func (l *Lease) afterServe() {
	switch {
	case l.state == inGo: // the worker is out of its long block, or its time is up
		l.inLongBlock = max(l.inLongBlock-1, 0)
		if l.inLongBlock == 0 {
			l.leave()
		}
	case l.serving == 0: // it was the last that the others were waiting for
		l.end()
	}
}

// runExits runs a last term, in which each thread undoes its setup, unless none has had any.
func (l *Lease) runExits() {
	var exiting sync.WaitGroup
	l.mu.Lock()
	if l.preparer != nil && len(l.workers) > 0 {
		exiting.Add(l.scheduler.Threads - 1)
		l.exiting = &exiting
		l.newTerm()
		l.driver.Begin(l.term)
	}
	l.mu.Unlock()
	exiting.Wait()
}
