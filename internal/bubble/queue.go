package bubble

import (
	"runtime"
	"strings"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// queue is the goroutines of one bubble that hold or wait for one lock.
type queue struct {
	first   chan struct{} // full while a goroutine has been let through to the lock
	members int           // the queue is deleted when this falls to 0
}

type queueKey struct {
	bubble string
	lock   *marks.Owner
}

var (
	queuesMu sync.Mutex
	queues   = map[queueKey]*queue{}
)

// Queue lets one goroutine of the caller's bubble at a time go on to take a lock that was made outside
// the bubble. The next is let through when that goroutine calls leave.
//
// While a goroutine is blocked on such a lock, the bubble's clock stands still, so a holder of the lock
// that sleeps would never wake. Waiting in Queue lets the clock run.
//
// Queue returns nil if done is closed while it waits. If wait is false, it returns nil instead of
// waiting.
func Queue(lock *marks.Owner, wait bool, done <-chan struct{}) (leave func()) {
	key := queueKey{name(), lock}
	q := addMembers(key, 1)
	leave = func() {
		<-q.first
		addMembers(key, -1)
	}
	select {
	case q.first <- struct{}{}:
		return leave
	default:
	}
	if wait {
		select {
		case q.first <- struct{}{}:
			return leave
		case <-done:
		}
	}
	addMembers(key, -1)
	return nil
}

// addMembers changes the number of a queue's members, and creates or deletes the queue as needed.
func addMembers(key queueKey, change int) *queue {
	queuesMu.Lock()
	defer queuesMu.Unlock()
	q := queues[key]
	if q == nil {
		q = &queue{first: make(chan struct{}, 1)}
		queues[key] = q
	}
	q.members += change
	if q.members == 0 {
		delete(queues, key)
	}
	return q
}

// name returns the number of the caller's bubble, or "" outside any. It reads the header of a stack
// trace, such as "goroutine 7 [running, synctest bubble 1]:".
func name() string {
	var header [256]byte
	length := runtime.Stack(header[:], false)
	_, fromNumber, _ := strings.Cut(string(header[:length]), "synctest bubble ")
	afterNumber := strings.TrimLeft(fromNumber, "0123456789")
	return strings.TrimSuffix(fromNumber, afterNumber)
}
