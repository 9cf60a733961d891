package sched

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Back-to-back loops keep a worker on its processor until Go preempts it, after 10 to 20 ms.
// So idle workers read Go's run queues, and sleep if other goroutines are waiting there.
// That affects speed alone.

// runQueues is what a pool's workers last learned of those queues.
type runQueues struct {
	nextRead atomic.Int64 // Forever while a worker reads
	wanted   atomic.Int32 // that many more workers are to sleep
	samples  [2]metrics.Sample
}

// ownRunnable counts the workers of all pools, and the goroutines of Hurry, that were
// made runnable and have not yet run. Sleeping for those would gain nothing.
var ownRunnable atomic.Int32

// wantProcessor reports whether one of the given number of workers should give up its own.
func (q *runQueues) wantProcessor(clock time.Duration, workers int) bool {
	due := q.nextRead.Load()
	if int64(clock) >= due && q.nextRead.CompareAndSwap(due, int64(Forever)) {
		q.wanted.Store(int32(min(q.read(), workers)))
		q.nextRead.Store(int64(clock + pauseAfterRead(now()-clock)))
	}
	return q.wanted.Load() > 0
}

func (q *runQueues) noteSleep() {
	wanted := q.wanted.Load()
	if wanted > 0 {
		q.wanted.CompareAndSwap(wanted, wanted-1)
	}
}

// pauseAfterRead holds a pool's reads to 2% of the time, since each has the runtime's
// scheduler lock while it visits every processor. The cap is for a read that was preempted.
func pauseAfterRead(took time.Duration) time.Duration {
	return min(max(50*took, 300*time.Microsecond), 10*time.Millisecond)
}

// read returns how many goroutines want a processor. Go 1.25 does not tell, so there it is 0.
func (q *runQueues) read() int {
	q.samples[0].Name, q.samples[1].Name = "/sched/goroutines/runnable:goroutines", "/sched/goroutines/running:goroutines"
	own := ownRunnable.Load()
	metrics.Read(q.samples[:])
	own = max(own, ownRunnable.Load()) // some may have begun, or been woken, meanwhile
	runnable, running := q.samples[0].Value, q.samples[1].Value
	if running.Kind() != metrics.KindUint64 {
		return 0
	}
	return lackingAProcessor(int(runnable.Uint64())-int(own), int(running.Uint64()), runtime.GOMAXPROCS(0))
}

func lackingAProcessor(runnable, running, processors int) int {
	if running < processors { // a free one will take them
		return 0
	}
	return max(runnable, 0)
}
