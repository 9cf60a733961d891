package bubble

import (
	"runtime"
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Outside runs work on a goroutine that is in no bubble: the caller's, if it can.
// Otherwise the caller waits, and its marks, and any panic or Goexit, carry over.
func Outside(work func()) {
	if !Inside() {
		work()
		return
	}
	caller := marks.Enter(0, nil)
	defer caller.Leave()
	var done sync.Mutex // any goroutine may unlock one
	var panicked any
	returned := false
	done.Lock()
	start(func() {
		defer done.Unlock()
		defer marks.EnterFor(caller).Leave()
		defer func() { panicked = recover() }()
		work()
		returned = true
	})
	done.Lock()
	if panicked != nil {
		panic(panicked)
	} else if !returned {
		runtime.Goexit()
	}
}

// Call is Outside for a function with a result.
func Call[T any](work func() T) (result T) {
	Outside(func() { result = work() })
	return result
}

var requests = make(chan func())

// start runs work on a new goroutine outside. A go statement or a timer would stay in
// the bubble, and a goroutine kept for the purpose would fail every user's leak check.
// That leaves the collector, whose cleanups run in no bubble.
func start(work func()) {
	for {
		select {
		case requests <- work:
			return
		default:
			runtime.AddCleanup(new(*byte), func(struct{}) { go serve() }, struct{}{})
			runtime.GC()
			runtime.Gosched()
		}
	}
}

// serve lingers, so that a run of requests costs one collection.
func serve() {
	for {
		select {
		case work := <-requests:
			go work()
		case <-time.After(10 * time.Millisecond):
			return
		}
	}
}
