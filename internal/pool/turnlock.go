package pool

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// turnLock is a mutex whose wait can be cancelled. Like sync.Mutex it lets a running goroutine
// pass the waiting ones for a while, which spares each short loop a change of threads. The
// zero value is free.
type turnLock struct {
	held    atomic.Bool
	waiters atomic.Pointer[turnWaiters] // made at the first wait
}

// turnWaiters wait in line, and only the first competes for the lock.
type turnWaiters struct {
	first   chan struct{} // full while one is the first
	freed   chan struct{} // tells the first to try again
	present atomic.Bool   // there is a first
	overdue atomic.Bool   // it has waited long, so nobody may pass it
}

const longestPassing = time.Millisecond

func (l *turnLock) tryLock() bool {
	w := l.waiters.Load()
	return (w == nil || !w.overdue.Load()) && l.held.CompareAndSwap(false, true)
}

// lock reports false if done was closed first. It sets present and then tries the lock, while
// unlock frees the lock and then reads present. So at least one sees the other.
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
		if time.Since(start) >= longestPassing || bubble.Inside() { // whose clock may stand still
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
		bubble.Outside(func() { // or the channels would be fatal to every other goroutine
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
