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
	emptyGoroutines atomic.Int32 // those of wakeIdleProcessor that have yet to run
	_               [cpu.LineSize]byte
}

func callerMustPoll(clock time.Duration) bool {
	sinceLast := clock - time.Duration(polls.last.Load())
	sinceTraffic := clock - time.Duration(polls.lastWithTraffic.Load())
	return sinceLast >= callerPollsAfter || sinceTraffic < trafficMemory
}

// pollOrYield polls until no goroutine is waiting to run. One that a poll has found runs during the next, and often
// makes a further one ready, as a client and a server in one process do.
func pollOrYield() {
	start := Now()
	polls.last.Store(int64(start))
	for again := true; again; again = Now()-start < longestPolling {
		if !pollNetwork() {
			runtime.Gosched()
			return
		}
		if !othersAreWaiting() {
			return
		}
		polls.lastWithTraffic.Store(int64(start))
	}
}

// othersAreWaiting reports whether a goroutine that is not one of the pools' own is waiting to run.
func othersAreWaiting() bool {
	own := countOwn()
	runnable := load.countRunnable()
	return runnable > max(own, countOwn()) // one may have come or gone meanwhile
}

// countOwn counts the pools' goroutines that may be waiting to run. The calling one is giving way, and is left out.
func countOwn() int {
	return int(givingWay.callers.Load() + givingWay.workers.Load() + polls.emptyGoroutines.Load() - 1)
}
