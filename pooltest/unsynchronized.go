package pooltest

import "github.com/pthreadpool/pthreadpool/internal/fault"

// This file shows a loop's tiles to the race detector as concurrent.

// turnsWanted is about how many turns a large loop is cut into. A small one has a turn for each
// tile. Short turns matter, since the detector reports a race only while the earlier access is
// among the last that its goroutine made.
const turnsWanted = 512

// turnsByDigit deals a loop's tiles to its threads by one digit of their numbers. It returns the
// parts of each turn of each thread; a thread's last turns may have none. Tiles that differ in that
// digit alone run in the same round of turns.
func (s *simulation) turnsByDigit(l simulatedLoop) [][][]part {
	size, count := l.units()
	placeValue := 1
	for range s.digit {
		placeValue = min(placeValue*l.threads, count)
	}
	if placeValue*l.threads < count {
		s.needsNextDigit.Store(true)
	}
	unitOf := func(thread, nth int) int { return (nth/placeValue*l.threads+thread)*placeValue + nth%placeValue }
	perTurn := 1 + count/turnsWanted
	turns := make([][][]part, l.threads)
	for thread := range turns {
		for start := 0; unitOf(0, start) < count; start += perTurn {
			var parts []part
			for nth, end := start, start+perTurn; nth < end && unitOf(thread, nth) < count; {
				first := unitOf(thread, nth)
				length := min(placeValue-nth%placeValue, end-nth, count-first)
				parts = append(parts, l.partOf(first, first+length, size, thread))
				nth += length
			}
			turns[thread] = append(turns[thread], parts)
		}
	}
	return turns
}

// runUnsynchronized lets one thread at a time run, and hides from the race detector that they take turns.
func (l simulatedLoop) runUnsynchronized(turns [][][]part) (*fault.PanicError, error) {
	resume := make([]chan struct{}, l.threads)
	for thread := range resume {
		resume[thread] = make(chan struct{})
	}
	succeeded, failed, stop := make(chan struct{}), make(chan struct{}), make(chan struct{})
	takeTurn := func(parts []part, o *outcome) {
		defer func() {
			report := succeeded
			if o.failed() {
				report = failed
			}
			unseenByRaceDetector(func() { report <- struct{}{} })
		}()
		l.runAsWorker(parts, o)
	}
	work := func(thread int, o *outcome) {
		for _, parts := range turns[thread] {
			if len(parts) == 0 || !awaitUnseen(resume[thread], stop) {
				return
			}
			takeTurn(parts, o)
		}
	}
	direct := func() {
		defer close(stop)
		for turn := range len(turns[0]) * l.threads {
			thread, round := turn%l.threads, turn/l.threads
			if len(turns[thread][round]) == 0 {
				continue
			}
			unseenByRaceDetector(func() { resume[thread] <- struct{}{} })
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
