package pooltest

import (
	"cmp"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// This file runs a loop with a goroutine for each of its threads.

// outcome is how one thread's parts ended.
type outcome struct {
	panicked *fault.PanicError
	err      error
}

func (o *outcome) failed() bool { return o.panicked != nil || o.err != nil }

// onGoroutines calls work on a goroutine for each thread, and meanwhile calls direct. Whatever the
// goroutines do that could order them, such as taking marks, comes before all work or after it.
func (l simulatedLoop) onGoroutines(work func(thread int, o *outcome), direct func()) (*fault.PanicError, error) {
	caller := marks.Enter(0, nil)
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
	direct()
	ended.Wait()
	var first outcome
	for _, o := range outcomes {
		first = outcome{cmp.Or(first.panicked, o.panicked), cmp.Or(first.err, o.err)}
	}
	return first.panicked, first.err
}

// runAsWorker is runInOrder, except that a runtime.Goexit counts as a panic.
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
