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

	// Giving way is costly for a goroutine that is locked to its thread, since it takes two switches of
	// threads. Such a goroutine gives way only after costlyGiveWayAfter. Workers always use that interval, and
	// callers use it if giving way last took longer than costlyGiveWay.
	costlyGiveWay      = 30 * time.Microsecond
	costlyGiveWayAfter = 2 * time.Millisecond

	// A poll takes about 15 µs, which holds up a caller's loops. So callers leave it to the workers, unless nobody
	// has polled for callerPollsAfter, or a poll has found a goroutine to run within trafficMemory.
	callerPollsAfter = costlyGiveWayAfter + GiveWayAfter/2
	trafficMemory    = 20 * time.Millisecond

	// A thread that gives way begins no further poll after this long.
	longestPolling = 100 * time.Microsecond

	// A caller that takes longer than this to give way has waited for busy goroutines. A shorter delay is
	// usually the operating system's.
	slowGiveWay = 5 * time.Millisecond

	// A goroutine that C has called keeps its thread while it waits for a processor, so thousands of callers
	// that gave way together would need thousands of threads.
	maxCallersAway = 8
)

// givingWay is the state that all pools share.
var givingWay struct {
	_                   [cpu.LineSize]byte
	costlyForCallers    atomic.Bool
	_                   [cpu.LineSize]byte
	lastPoll            atomic.Int64
	lastTraffic         atomic.Int64 // when a poll last found a goroutine to run
	away                atomic.Int32 // the callers and workers that are giving way
	emptyGoroutines     atomic.Int32 // those of wakeIdleProcessor that have yet to run
	callersExcusedUntil atomic.Int64
	_                   [cpu.LineSize]byte
}

func callersGiveWayAfter(holdsThread bool) time.Duration {
	if holdsThread || givingWay.costlyForCallers.Load() {
		return costlyGiveWayAfter
	}
	return GiveWayAfter
}

// GiveWayAsCaller lets the rest of the program use the calling goroutine's processor for a moment.
func GiveWayAsCaller() {
	g, start := &givingWay, Now()
	if int64(start) < g.callersExcusedUntil.Load() || load.hasIdleProcessor() {
		return
	}
	defer g.away.Add(-1)
	if g.away.Add(1) > maxCallersAway {
		return
	}
	if callerMustPoll(start) {
		pollOrYield()
	} else {
		runtime.Gosched()
	}
	took := Now() - start
	g.costlyForCallers.Store(took > costlyGiveWay)
	if took > slowGiveWay {
		// Among busy goroutines, giving way costs a caller 10 ms or more each time, so callers stop it for a
		// while.
		g.callersExcusedUntil.Store(int64(start + 5*took))
	}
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
