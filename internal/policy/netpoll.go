package policy

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// This file decides when a thread that gives way has Go poll the network, and how often.

const (
	// A poll takes about 15 µs, and holds up a caller's loops meanwhile. So callers leave it to the workers, unless
	// nobody has polled for callerPollsAfter, or a poll has found a goroutine to run within trafficMemory.
	callerPollsAfter = lockedGiveWayAfter + GiveWayAfter/2
	trafficMemory    = 20 * time.Millisecond

	// A thread that gives way begins no further poll after this long.
	longestPolling = 100 * time.Microsecond
)

// polls is the state that all pools share.
var polls struct {
	_               [cpu.LineSize]byte
	last            atomic.Int64
	lastWithTraffic atomic.Int64
	emptyGoroutines atomic.Int32 // those of WakeIdleProcessor and of witnesses that have yet to run
	_               [cpu.LineSize]byte
}

func callerMustPoll(clock time.Duration) bool {
	return clock-time.Duration(polls.last.Load()) >= callerPollsAfter || hasTraffic(clock)
}

// pollWouldWait reports whether goroutines are waiting to run. Go polls only once none is, which among many callers is
// never.
func pollWouldWait() bool { return load.countRunnable() > int(polls.emptyGoroutines.Load()) }

func hasTraffic(clock time.Duration) bool {
	return clock-time.Duration(polls.lastWithTraffic.Load()) < trafficMemory
}

// pollOrYield polls for as long as that finds goroutines to run. One that a poll has found runs during the next, and
// often makes a further one ready, as a client and a server in one process do.
func pollOrYield() {
	start, waitingBefore := Now(), 0
	polls.last.Store(int64(start))
	if hasTraffic(start) { // some may be waiting for other processors, and no poll helps those
		waitingBefore = countOthersWaiting()
	}
	for again := true; again; again = Now()-start < longestPolling {
		if !pollNetwork() {
			runtime.Gosched()
			return
		}
		if countOthersWaiting() <= waitingBefore {
			return
		}
		polls.lastWithTraffic.Store(int64(start))
	}
}

// countOthersWaiting counts the goroutines that are waiting to run, but for the pools' own.
func countOthersWaiting() int {
	own := countOwn()
	runnable := load.countRunnable()
	own = max(own, countOwn()) // one may have come or gone meanwhile
	return max(runnable-own, 0)
}

// countOwn counts the pools' goroutines that may be waiting to run. The calling one is giving way, and is left out.
func countOwn() int {
	return int(givingWay.callers.Load() + givingWay.workers.Load() + polls.emptyGoroutines.Load() - 1)
}
