package threads

import (
	"runtime"
	"time"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// visitsAfterLoan is how many Go loops must follow a loan before the workers
// move back into Go. Moving in and out again costs about as much as that many
// visits, so a program that alternates with C never pays it.
const visitsAfterLoan = 32

// afterLoan is the state of a C pool whose workers were left in C.
type afterLoan struct {
	visitsLeft int
	lastUse    time.Time
	quietTimer *time.Timer // nil unless it is running
}

func (r *residents) Borrow() (unsafe.Pointer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errClosed
	}
	r.loans++
	r.shared = true
	r.evict()
	return r.pool.Handle(), nil
}

func (r *residents) Return() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.loans--
	r.visitsLeft = visitsAfterLoan
	r.noteUse()
	r.resume()
}

// mayVisit reports whether the calling goroutine can afford to wait for the C
// pool: for its mutex, which a callback's own loop may hold, and for each of
// its threads to get a processor and cross into Go.
func (r *residents) mayVisit() bool {
	return r.visitsLeft > 0 && bridge.IsClosed(bridge.C.CallbacksReady()) &&
		r.scheduler.Threads() <= runtime.GOMAXPROCS(0) &&
		!callstack.Inside(callstack.Kernel|callstack.CCallback)
}

// visit runs one Go loop as a C loop of the caller's own, with no driver. After
// the last one the workers sleep, which leaves the driver a CPU.
func (r *residents) visit(help func(thread int), last bool) {
	callerExited := false
	r.enter(last, func(worker int) {
		// Not even the caller's Goexit may skip the C frames: they hold the mutex.
		if fault.ContainGoexit(func() { help(worker) }) && worker == 0 {
			callerExited = true
		}
	})
	r.release()

	r.mu.Lock()
	r.noteUse()
	r.mu.Unlock()
	if callerExited {
		runtime.Goexit()
	}
}

// noteUse sees to it that the C workers go to sleep if nothing follows. Older
// libraries would spin for 30 ms. It needs mu.
func (r *residents) noteUse() {
	r.lastUse = time.Now()
	if r.quietTimer == nil && !r.closed {
		r.quietTimer = time.AfterFunc(r.quietAfter(), r.quietIfIdle)
	}
}

// quietAfter is not too short, since each check takes a CPU from a busy pool.
func (r *residents) quietAfter() time.Duration { return max(r.scheduler.Spin(), 500*time.Microsecond) }

func (r *residents) quietIfIdle() {
	r.mu.Lock()
	r.quietTimer = nil
	if r.closed || r.busy || r.loans > 0 { // each ends in sleep, or in noteUse
		r.mu.Unlock()
		return
	}
	if wait := r.quietAfter() - time.Since(r.lastUse); wait > 0 {
		r.quietTimer = time.AfterFunc(wait, r.quietIfIdle)
		r.mu.Unlock()
		return
	}
	r.busy, r.visitsLeft = true, 0
	r.mu.Unlock()
	r.pool.Quiet()
	r.release()
}

func (r *residents) stopQuietTimer() {
	if r.quietTimer != nil {
		r.quietTimer.Stop()
	}
}
