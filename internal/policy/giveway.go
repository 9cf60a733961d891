package policy

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Go runs a processor's timers only when it schedules a goroutine there, and polls the network only when
// a processor has nothing to run. So a thread that has been busy for a while gives way: it enters Go's
// scheduler, and may wait there until the network has been polled.

const (
	// GiveWayAfter is how long a caller may be busy before it gives way.
	GiveWayAfter = time.Millisecond

	// Giving way takes two switches of threads for a goroutine that is locked to its thread. Workers usually are, and
	// so are callers in C. They give way only after this long.
	lockedGiveWayAfter = 2 * time.Millisecond

	// A caller that takes longer than this to give way has waited for busy goroutines. A shorter delay is
	// usually the operating system's.
	slowGiveWay = 5 * time.Millisecond

	// After that, callers are excused for firstExcuse. That grows fourfold with each further delay in a row.
	firstExcuse   = 50 * time.Millisecond
	longestExcuse = 800 * time.Millisecond

	// A goroutine that C has called keeps its thread while it waits for a processor, so thousands of callers
	// that gave way together would need thousands of threads.
	maxCallersAway = 8
)

// givingWay is the state that all pools share.
var givingWay struct {
	_                   [cpu.LineSize]byte
	callers, workers    atomic.Int32 // those that are giving way now
	callersExcusedUntil atomic.Int64
	excuse              atomic.Int64 // the length of the latest, or 0 if the latest caller was not delayed
	_                   [cpu.LineSize]byte
}

// GiveWayAsCaller lets the rest of the program use the calling goroutine's processor for a moment.
func GiveWayAsCaller() {
	g, start := &givingWay, Now()
	if load.hasIdleProcessor() || callersAreExcused(start) {
		return
	}
	defer g.callers.Add(-1)
	if g.callers.Add(1) > maxCallersAway {
		return
	}
	if callerMustPoll(start) && !pollWouldWait() {
		pollOrYield()
	} else {
		runtime.Gosched()
	}
	noteCallerWasAway(start, Now())
}

// callersAreExcused reports whether callers leave it to Go to preempt them, as serial code does. Among busy
// goroutines, giving way costs a caller 10 ms or more each time.
func callersAreExcused(clock time.Duration) bool {
	return Saturated() && int64(clock) < givingWay.callersExcusedUntil.Load()
}

func noteCallerWasAway(start, end time.Duration) {
	g := &givingWay
	switch {
	case int64(start) < g.callersExcusedUntil.Load(): // another caller has noted the same delay
	case end-start <= slowGiveWay:
		g.excuse.Store(0)
	default:
		excuse := min(max(4*time.Duration(g.excuse.Load()), firstExcuse), longestExcuse)
		g.excuse.Store(int64(excuse))
		g.callersExcusedUntil.Store(int64(end + excuse))
	}
}

// coarseClock lets the callers of short loops know the time without reading it. Workers keep it up to date.
type coarseClock struct{ reading atomic.Int64 }

func (c *coarseClock) now() time.Duration { return time.Duration(c.reading.Load()) }

func (c *coarseClock) update(clock time.Duration) {
	if clock-c.now() >= GiveWayAfter/4 { // a write takes the cache line from every caller
		c.reading.Store(int64(clock))
	}
}
