package bubble

import (
	"runtime"
	"strings"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// queue is the goroutines of one bubble that hold or want one lock.
type queue struct {
	first   chan struct{} // full while one of them is let through
	members int
}

type queueKey struct {
	bubble string
	lock   *marks.Owner
}

var (
	queuesMu sync.Mutex
	queues   = map[queueKey]*queue{}
)

// Queue lets one goroutine of the caller's bubble at a time go on to a lock, until it
// calls leave. A wait for a lock from outside stops the bubble's clock, which would keep a
// holder that sleeps from ever waking. A wait here does not. It ends early, with a nil result,
// once done is closed, and with wait false there is none.
func Queue(lock *marks.Owner, wait bool, done <-chan struct{}) (leave func()) {
	key := queueKey{name(), lock}
	q := join(key, 1)
	leave = func() {
		<-q.first
		join(key, -1)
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
	join(key, -1)
	return nil
}

func join(key queueKey, members int) *queue {
	queuesMu.Lock()
	defer queuesMu.Unlock()
	q := queues[key]
	if q == nil {
		q = &queue{first: make(chan struct{}, 1)}
		queues[key] = q
	}
	if q.members += members; q.members == 0 {
		delete(queues, key)
	}
	return q
}

// name reads the bubble's number in "goroutine 7 [running, synctest bubble 1]:".
func name() string {
	var header [256]byte
	_, rest, _ := strings.Cut(string(header[:runtime.Stack(header[:], false)]), "synctest bubble ")
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
}
