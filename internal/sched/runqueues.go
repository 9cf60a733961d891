package sched

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Back-to-back loops keep a worker on its processor until Go preempts it, after 10 to 20 ms.
// So idle workers read Go's run queues, and sleep if other goroutines are waiting there.
// That affects speed alone. It pays with many callers on cores that are far apart, where a
// processor does much more for another caller than for a helper.

// runQueues is the result of a pool's latest reading of Go's run queues.
type runQueues struct {
	nextRead atomic.Int64 // the time of the next reading; Forever during one
	wanted   atomic.Int32 // how many more workers should sleep
	samples  [2]metrics.Sample
}

// ownRunnable counts this package's goroutines that are runnable but have not yet run: the woken
// workers of all pools, and the goroutines of WakeIdleProcessor. A worker does not sleep for those.
var ownRunnable atomic.Int32

// wantProcessor reports whether one of the given number of workers should sleep, to free a processor.
func (q *runQueues) wantProcessor(clock time.Duration, workers int) bool {
	due := q.nextRead.Load()
	if int64(clock) >= due && q.nextRead.CompareAndSwap(due, int64(Forever)) {
		q.wanted.Store(int32(min(q.read(), workers)))
		q.nextRead.Store(int64(clock + timeToNextRead(now()-clock)))
	}
	return q.wanted.Load() > 0
}

func (q *runQueues) noteSleep() {
	wanted := q.wanted.Load()
	if wanted > 0 {
		q.wanted.CompareAndSwap(wanted, wanted-1)
	}
}

// timeToNextRead keeps readings to 2% of the time, since each holds the Go scheduler's lock while it
// visits every processor. The upper limit is for a reading that took long because it was preempted.
func timeToNextRead(took time.Duration) time.Duration {
	return min(max(50*took, 300*time.Microsecond), 10*time.Millisecond)
}

// read returns how many goroutines want a processor. Go 1.25 does not tell, so there it is 0.
func (q *runQueues) read() int {
	q.samples[0].Name, q.samples[1].Name = "/sched/goroutines/runnable:goroutines", "/sched/goroutines/running:goroutines"
	own := ownRunnable.Load()
	metrics.Read(q.samples[:])
	own = max(own, ownRunnable.Load()) // the count may have changed during the reading
	runnable, running := q.samples[0].Value, q.samples[1].Value
	if running.Kind() != metrics.KindUint64 {
		return 0
	}
	return lackingAProcessor(int(runnable.Uint64())-int(own), int(running.Uint64()), runtime.GOMAXPROCS(0))
}

func lackingAProcessor(runnable, running, processors int) int {
	if running < processors { // a free processor will take the runnable goroutines
		return 0
	}
	return max(runnable, 0)
}
