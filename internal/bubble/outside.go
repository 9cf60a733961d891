package bubble

import (
	"runtime"
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Outside runs work outside any bubble, and returns when work has. If the caller is in a bubble, work
// runs on another goroutine. That goroutine counts as inside the caller's marks, and a panic or a
// runtime.Goexit in it is repeated on the caller.
func Outside(work func()) {
	if !Inside() {
		work()
		return
	}
	caller := marks.EnterBlank()
	defer caller.Leave()
	var done sync.Mutex // unlike a channel or a WaitGroup, a mutex may cross a bubble's boundary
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

// start runs work on a new goroutine outside any bubble. A goroutine from a go statement or a timer
// would be in the caller's bubble, and a permanent goroutine kept for this purpose would fail every
// user's leak check. But the garbage collector's cleanups run in no bubble, so start forces a
// collection, and a cleanup starts serve.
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

// serve starts a goroutine for each request. It stays for a moment after the last, so that a series of
// requests costs only one collection.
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
