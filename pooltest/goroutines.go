package pooltest

import (
	"cmp"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// This file runs a loop with a goroutine for each of its threads.

// outcome is the panic or the error, if any, that ended one thread's work.
type outcome struct {
	panicked *fault.PanicError
	err      error
}

func (o *outcome) failed() bool { return o.panicked != nil || o.err != nil }

// onGoroutines calls work on a new goroutine for each thread, and meanwhile calls coordinate on the
// caller. It returns the panic and the error of the first threads that have any.
//
// Entering and leaving a mark synchronize, and the race detector could take that as ordering the tiles.
// So every goroutine enters its mark before any begins its work, and leaves it after all have finished.
func (l simulatedLoop) onGoroutines(work func(thread int, o *outcome), coordinate func()) (*fault.PanicError, error) {
	caller := marks.EnterBlank()
	defer caller.Leave()
	outcomes := make([]outcome, l.threads)
	var ready, worked, ended sync.WaitGroup
	ready.Add(l.threads)
	worked.Add(l.threads)
	for thread := range l.threads {
		ended.Go(func() {
			defer marks.EnterFor(caller).Leave()
			defer worked.Wait()
			defer worked.Done()
			ready.Done()
			ready.Wait()
			work(thread, &outcomes[thread])
		})
	}
	coordinate()
	ended.Wait()
	var first outcome
	for _, o := range outcomes {
		first = outcome{cmp.Or(first.panicked, o.panicked), cmp.Or(first.err, o.err)}
	}
	return first.panicked, first.err
}

// runAsWorker runs parts in order, and stores how they ended in o. As on a real worker, a
// runtime.Goexit counts as a panic.
func (l simulatedLoop) runAsWorker(parts []part, o *outcome) {
	returned := false
	defer func() {
		if !returned {
			o.panicked = fault.Capture(nil)
		}
	}()
	o.panicked, o.err = l.runInOrder(parts)
	returned = true
}
