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

	// A poll takes about 15 µs, which holds up a caller's loops. So callers leave it to the workers, unless nobody
	// has polled for callerPollsAfter, or a poll has found a goroutine to run within trafficMemory.
	callerPollsAfter = lockedGiveWayAfter + GiveWayAfter/2
	trafficMemory    = 20 * time.Millisecond

	// A thread that gives way begins no further poll after this long.
	longestPolling = 100 * time.Microsecond

	// A caller that takes longer than this to give way has waited for busy goroutines. A shorter delay is
	// usually the operating system's.
	slowGiveWay = 5 * time.Millisecond

	// After that, callers are excused for a multiple of the delay. The multiple grows with each further delay in
	// a row, up to this.
	longestExcuse = 64

	// A goroutine that C has called keeps its thread while it waits for a processor, so thousands of callers
	// that gave way together would need thousands of threads.
	maxAway = 8
)

// givingWay is the state that all pools share.
var givingWay struct {
	_                   [cpu.LineSize]byte
	lastPoll            atomic.Int64
	lastTraffic         atomic.Int64 // when a poll last found a goroutine to run
	away                atomic.Int32 // the callers and workers that are giving way
	emptyGoroutines     atomic.Int32 // those of wakeIdleProcessor that have yet to run
	callersExcusedUntil atomic.Int64
	excuse              atomic.Int64 // the latest multiple, or 0 if the latest caller was not delayed
	_                   [cpu.LineSize]byte
}

// GiveWayAsCaller lets the rest of the program use the calling goroutine's processor for a moment.
func GiveWayAsCaller() {
	g, start := &givingWay, Now()
	if load.hasIdleProcessor() || callersAreExcused(start) {
		return
	}
	defer g.away.Add(-1)
	if g.away.Add(1) > maxAway {
		return
	}
	if callerMustPoll(start) {
		pollOrYield()
	} else {
		runtime.Gosched()
	}
	noteCallerWasAway(start, Now()-start)
}

// callersAreExcused reports whether callers leave it to Go to preempt them, as serial code does. Among busy
// goroutines, giving way costs a caller 10 ms or more each time.
func callersAreExcused(clock time.Duration) bool {
	return Saturated() && int64(clock) < givingWay.callersExcusedUntil.Load()
}

func noteCallerWasAway(start, took time.Duration) {
	g := &givingWay
	if took <= slowGiveWay {
		g.excuse.Store(0)
		return
	}
	excuse := min(4*max(g.excuse.Load(), 1), longestExcuse)
	g.excuse.Store(excuse)
	g.callersExcusedUntil.Store(int64(start) + excuse*int64(took))
}

func callerMustPoll(clock time.Duration) bool {
	g := &givingWay
	return clock-time.Duration(g.lastPoll.Load()) >= callerPollsAfter || clock-time.Duration(g.lastTraffic.Load()) < trafficMemory
}

// pollOrYield polls until no goroutine is waiting to run. One that a poll has found runs during the next, and often
// makes a further one ready, as a client and a server in one process do.
func pollOrYield() {
	g, start := &givingWay, Now()
	g.lastPoll.Store(int64(start))
	for Now()-start < longestPolling {
		if !pollNetwork() {
			runtime.Gosched()
			return
		}
		if !othersAreWaiting() {
			return
		}
		g.lastTraffic.Store(int64(start))
	}
}

// othersAreWaiting reports whether a goroutine that is not one of the pools' own is waiting to run.
func othersAreWaiting() bool {
	own := countOwn()
	runnable := load.countRunnable()
	return runnable > max(own, countOwn()) // one may have come or gone meanwhile
}

// countOwn counts the pools' goroutines that may be waiting to run. The calling one is giving way, and is left out.
func countOwn() int { return int(givingWay.away.Load() - 1 + givingWay.emptyGoroutines.Load()) }

// coarseClock lets the callers of short loops know the time without reading it. Workers keep it up to date.
type coarseClock struct{ reading atomic.Int64 }

func (c *coarseClock) now() time.Duration { return time.Duration(c.reading.Load()) }

func (c *coarseClock) update(clock time.Duration) {
	if clock-c.now() >= GiveWayAfter/4 { // a write takes the cache line from every caller
		c.reading.Store(int64(clock))
	}
}
