package pthreadpool

import (
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/callstack"
)

// turnstile makes outermost calls take turns. They queue in Go, where waiting
// holds no thread.
type turnstile struct{ mu sync.Mutex }

// enter reports whether the caller must leave later. A goroutine that is inside
// one of nested never waits, since it may be what the holder is waiting for.
// Finding that out takes a stack walk, so it is done only on contention.
func (t *turnstile) enter(nested callstack.Marks) bool {
	if t.mu.TryLock() {
		return true
	}
	if callstack.Inside(nested) {
		return false
	}
	t.mu.Lock()
	return true
}

func (t *turnstile) leave() { t.mu.Unlock() }
