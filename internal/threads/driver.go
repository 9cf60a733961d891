package threads

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// sharedShift is how long workers stay in Go once C code knows the handle and
// may be waiting for the pool. It leaves them 2 ms to be gone within 10.
const sharedShift = 8 * time.Millisecond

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
		if worker == 0 {
			r.awaitEnd(shift, shared)
		} else if r.admit() {
			defer r.dismiss()
			shift.Serve(worker)
		}
	})
	if shared {
		r.pool.LetOthersIn()
	}
}

// awaitEnd is the driver's own item. It waits for the workers too, because the
// C library would spin.
func (r *residents) awaitEnd(shift *sched.Shift, shared bool) {
	if shared { // the workers end the shift on time, but none may have come
		defer time.AfterFunc(sharedShift, shift.Expire).Stop()
	}
	<-shift.Done()
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.serving > 0 {
		r.changed.Wait()
	}
	r.shift = nil
}

// admit turns a worker away once the driver has left. That takes the items of
// the workers that are later still, and one who joined a loop now would keep
// them out of it: no shift could begin until the loop had ended.
func (r *residents) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shift == nil {
		return false
	}
	r.serving++
	return true
}

func (r *residents) dismiss() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.serving--; r.serving == 0 {
		r.changed.Broadcast()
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
