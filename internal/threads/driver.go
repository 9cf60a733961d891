package threads

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

const (
	// sharedShift is how long workers stay in Go once C code knows the handle and
	// may be waiting for the pool. It leaves them 2 ms to be gone within 10. They
	// are awaited no longer than that, since C code can keep some from ever coming.
	sharedShift = 8 * time.Millisecond

	// lateWait is how long they are awaited after one came too late for the last
	// shift. When Go's processors are busy, each could miss shift after shift.
	lateWait = 250 * time.Millisecond
)

// attendance is who has come for a shift.
type attendance struct {
	present    int  // the threads in Go, the driver included
	cameLate   bool // a thread, for the last shift
	awaitTimer *time.Timer
}

// startDriver needs mu.
func (r *residents) startDriver() {
	var length time.Duration
	if r.shared {
		length = sharedShift
	}
	r.busy, r.shift = true, r.scheduler.Begin(length)
	go r.drive(r.shift, r.shared)
}

func (r *residents) drive(shift *sched.Shift, shared bool) {
	defer r.release()
	defer shift.End() // other threads may have taken every item, and left
	if !r.awaitCallbacks(shift) {
		return
	}
	r.enter(true, func(worker int) {
		if !r.admit(shared) {
			return
		}
		defer r.leaveTogether()
		if worker == 0 {
			<-shift.Done()
		} else {
			shift.Serve(worker)
		}
	})
	if shared {
		r.pool.LetOthersIn()
	}
}

// admit counts a thread in, unless the others have left.
//
// A thread that returns to C takes the items of those that have not come yet. If
// another were in a Go loop then, that loop would go without them, since no shift
// can begin until it is out. So all leave together, and none comes in afterwards.
func (r *residents) admit(shared bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shift == nil {
		r.cameLate = r.loans == 0 // a loan ends a shift at any time
		return false
	}
	if r.present++; r.present == 1 && shared {
		wait := sharedShift
		if r.cameLate {
			wait, r.cameLate = lateWait, false
		}
		r.awaitTimer = time.AfterFunc(wait, r.shift.StopAwaiting)
	}
	return true
}

func (r *residents) leaveTogether() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.present--; r.present == 0 {
		r.shift = nil // admit turns later threads away
		if r.awaitTimer != nil {
			r.awaitTimer.Stop()
		}
		r.changed.Broadcast()
	}
	for r.present > 0 {
		r.changed.Wait()
	}
}

// awaitCallbacks reports false if the shift ended before C threads could call Go.
func (r *residents) awaitCallbacks(shift *sched.Shift) bool {
	ready := bridge.C.CallbacksReady()
	if bridge.IsClosed(ready) {
		return true
	}
	r.pool.Quiet() // a new pool spins, and the wait may be long
	select {
	case <-ready:
		return true
	case <-shift.Done():
		return false
	}
}
