package policy

import "sync/atomic"

// witness tells a caller whether its processor has been in Go's scheduler. A service's callers wait for the network
// between requests, and then giving way would only hold them up.
//
// It starts a goroutine, which Go queues on the caller's processor. That runs only once the caller blocks or yields,
// or an idle processor takes it. Either way the timers have run too.
type witness struct {
	state   atomic.Int32
	noteRun func() // bound once, so that start allocates nothing
}

// The states.
const (
	notStarted = iota
	waitingToRun
	hasRun
)

func (w *witness) init() {
	w.noteRun = func() {
		w.state.Store(hasRun)
		polls.emptyGoroutines.Add(-1)
	}
}

func (w *witness) start() {
	if w.state.Swap(waitingToRun) != waitingToRun {
		polls.emptyGoroutines.Add(1)
		go w.noteRun()
	}
}

// ran reports whether the goroutine has run. It says so only once.
func (w *witness) ran() bool { return w.state.CompareAndSwap(hasRun, notStarted) }
