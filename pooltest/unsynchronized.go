package pooltest

import (
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/race"
)

// This file makes the race detector see a loop's tiles as concurrent, though they never overlap. Each
// thread is a goroutine, and they run one at a time, in rotation. A step is the tiles that one thread
// runs before the next takes over. The synchronization between steps is hidden from the detector.

// stepsWanted is about how many steps a large loop is divided into. A small loop has a step for each
// tile. Steps must be short, because the detector reports a race only if the earlier access is among
// the last that its goroutine made.
const stepsWanted = 512

// stepsByDigit assigns a loop's tiles to threads. It writes each tile's number in base l.threads, and
// the digit at position s.digit is the tile's thread. Tiles whose numbers differ only in that digit run
// in the same round of steps.
//
// The result is indexed by thread and then by round, and has the parts of each step. A thread's last
// steps may be empty.
func (s *simulation) stepsByDigit(l simulatedLoop) [][][]part {
	size, count := l.units()
	placeValue := 1
	for range s.digit {
		placeValue = min(placeValue*l.threads, count)
	}
	if placeValue*l.threads < count {
		s.needsNextDigit.Store(true)
	}
	// unitOf returns the number of the nth unit that a thread runs.
	unitOf := func(thread, nth int) int { return (nth/placeValue*l.threads+thread)*placeValue + nth%placeValue }
	perStep := 1 + count/stepsWanted
	steps := make([][][]part, l.threads)
	for thread := range steps {
		for start := 0; unitOf(0, start) < count; start += perStep {
			var parts []part
			for nth, end := start, start+perStep; nth < end && unitOf(thread, nth) < count; {
				first := unitOf(thread, nth)
				length := min(placeValue-nth%placeValue, end-nth, count-first)
				parts = append(parts, l.partOf(first, first+length, size, thread))
				nth += length
			}
			steps[thread] = append(steps[thread], parts)
		}
	}
	return steps
}

// runUnsynchronized runs the steps one at a time, each on its thread's goroutine.
func (l simulatedLoop) runUnsynchronized(steps [][][]part) (*fault.PanicError, error) {
	resume := make([]chan struct{}, l.threads)
	for thread := range resume {
		resume[thread] = make(chan struct{})
	}
	succeeded, failed, stop := make(chan struct{}), make(chan struct{}), make(chan struct{})
	runStep := func(parts []part, o *outcome) {
		defer func() {
			report := succeeded
			if o.failed() {
				report = failed
			}
			race.Unseen(func() { report <- struct{}{} })
		}()
		l.runAsWorker(parts, o)
	}
	work := func(thread int, o *outcome) {
		for _, parts := range steps[thread] {
			if len(parts) == 0 || !awaitUnseen(resume[thread], stop) {
				return
			}
			runStep(parts, o)
		}
	}
	coordinate := func() {
		defer close(stop)
		for step := range len(steps[0]) * l.threads {
			thread, round := step%l.threads, step/l.threads
			if len(steps[thread][round]) == 0 {
				continue
			}
			race.Unseen(func() { resume[thread] <- struct{}{} })
			if !awaitUnseen(succeeded, failed) {
				return
			}
		}
	}
	return l.onGoroutines(work, coordinate)
}

// awaitUnseen waits for either channel, unseen by the race detector, and reports whether it received
// from yes.
func awaitUnseen(yes, no <-chan struct{}) (answer bool) {
	race.Unseen(func() {
		select {
		case <-yes:
			answer = true
		case <-no:
		}
	})
	return answer
}
