package pool

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// turnLock is a mutex whose wait can be cancelled. Like sync.Mutex, it lets a running goroutine
// overtake the waiting ones for a while, so that short loops do not each pay for a switch of threads.
// The zero value is unlocked.
type turnLock struct {
	held    atomic.Bool
	waiters atomic.Pointer[turnWaiters] // nil until a goroutine first has to wait
}

// turnWaiters is the queue of goroutines that wait for a turnLock. Only the first waiter competes for
// the lock.
type turnWaiters struct {
	first   chan struct{} // a waiter becomes the first by sending to this, and the others block on it
	freed   chan struct{} // tells the first waiter to try the lock again
	present atomic.Bool   // there is a first waiter
	overdue atomic.Bool   // the first waiter has waited so long that nobody may overtake it
}

// maxOvertaking is how long other goroutines may overtake a waiter.
const maxOvertaking = time.Millisecond

func (l *turnLock) tryLock() bool {
	w := l.waiters.Load()
	return (w == nil || !w.overdue.Load()) && l.held.CompareAndSwap(false, true)
}

// lock waits for the lock, and reports false if done was closed first.
//
// No wake-up is lost: lock sets present and then tries the lock, while unlock frees the lock and then
// reads present. So at least one of them sees the other's write.
func (l *turnLock) lock(done <-chan struct{}) bool {
	w := l.makeWaiters()
	start := time.Now()
	select {
	case w.first <- struct{}{}:
	case <-done:
		return false
	}
	defer w.leave()
	w.present.Swap(true)
	for !l.held.CompareAndSwap(false, true) {
		if time.Since(start) >= maxOvertaking || bubble.Inside() { // a bubble's clock may stand still
			w.overdue.Store(true)
		}
		select {
		case <-w.freed:
		case <-done:
			return false
		}
	}
	return true
}

func (w *turnWaiters) leave() {
	w.present.Store(false)
	w.overdue.Store(false)
	<-w.first
}

func (l *turnLock) makeWaiters() *turnWaiters {
	if l.waiters.Load() == nil {
		// A channel that was created in a synctest bubble crashes any user outside that bubble.
		bubble.Outside(func() {
			l.waiters.CompareAndSwap(nil, &turnWaiters{first: make(chan struct{}, 1), freed: make(chan struct{}, 1)})
		})
	}
	return l.waiters.Load()
}

func (l *turnLock) unlock() {
	l.held.Swap(false)
	w := l.waiters.Load()
	if w != nil && w.present.Load() {
		select {
		case w.freed <- struct{}{}:
		default:
		}
	}
}
