package pooltest

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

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

// partsPerRound keeps tiles that are neighbours close in time too. The race detector reports a
// race only while it still has the earlier access in its history.
const partsPerRound = 2048

// runUnsynchronized lets one thread at a time run, and hides from the race detector that they take turns.
func (l simulatedLoop) runUnsynchronized(parts []part) (*fault.PanicError, error) {
	rounds := slices.Collect(slices.Chunk(parts, partsPerRound))
	resume := make([]chan struct{}, l.threads)
	for thread := range resume {
		resume[thread] = make(chan struct{})
	}
	succeeded, failed, stop := make(chan struct{}), make(chan struct{}), make(chan struct{})
	runRound := func(thread int, round []part, o *outcome) {
		defer func() {
			report := succeeded
			if o.failed() {
				report = failed
			}
			unseenByRaceDetector(func() { report <- struct{}{} })
		}()
		l.runAsWorker(slices.DeleteFunc(slices.Clone(round), func(p part) bool { return p.thread != thread }), o)
	}
	work := func(thread int, o *outcome) {
		for _, round := range rounds {
			if !awaitUnseen(resume[thread], stop) {
				return
			}
			runRound(thread, round, o)
		}
	}
	direct := func() {
		defer close(stop)
		for turn := range len(rounds) * l.threads {
			unseenByRaceDetector(func() { resume[turn%l.threads] <- struct{}{} })
			if !awaitUnseen(succeeded, failed) {
				return
			}
		}
	}
	return l.onGoroutines(work, direct)
}

// awaitUnseen reports which of two channels was ready first.
func awaitUnseen(yes, no <-chan struct{}) (answer bool) {
	unseenByRaceDetector(func() {
		select {
		case <-yes:
			answer = true
		case <-no:
		}
	})
	return answer
}

// runConcurrently has the threads start together, so that even a short loop's tiles may overlap.
func (l simulatedLoop) runConcurrently(parts []part) (*fault.PanicError, error) {
	var arrived atomic.Int32
	var stopped atomic.Bool
	work := func(thread int, o *outcome) {
		arrived.Add(1)
		for int(arrived.Load()) < l.threads {
			runtime.Gosched()
		}
		defer func() {
			if o.failed() {
				stopped.Store(true)
			}
		}()
		for n := thread; n < len(parts) && !o.failed() && !stopped.Load(); n += l.threads {
			l.runAsWorker(parts[n:n+1], o)
		}
	}
	return l.onGoroutines(work, func() {})
}
