package sched

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// Back-to-back loops keep a worker on its processor until Go preempts it, after 10 to 20 ms.
// This file has it sleep sooner if the program has other work. That affects speed alone.

const (
	// queueReadInterval is how often one idle worker looks for goroutines that lack a processor.
	queueReadInterval = 300 * time.Microsecond

	// A look holds the runtime's scheduler lock while it visits every processor. So however
	// many those are, looks take at most one part in queueReadShare of the time.
	queueReadShare = 50

	// giveWayInterval bounds what GiveWay costs, one wake-up each time, to about 5%.
	giveWayInterval = time.Millisecond
)

// mustGiveWay reports whether an idle worker is to sleep rather than spin. The answer stands
// until it has, since a loop that opens meanwhile calls the sleep off.
func (w *worker) mustGiveWay(clock time.Duration) bool {
	s := w.scheduler
	if s.inSection() {
		return false
	}
	if due := s.nextQueueRead.Load(); int64(clock) >= due && s.nextQueueRead.CompareAndSwap(due, int64(Forever)) {
		s.processorsWanted.Store(min(s.runQueues.waiting(), int32(s.Threads-1)))
		s.nextQueueRead.Store(int64(clock + max(queueReadInterval, queueReadShare*(now()-clock))))
	}
	if wanted := s.processorsWanted.Load(); wanted > 0 && !w.givingWay {
		w.givingWay = s.processorsWanted.CompareAndSwap(wanted, wanted-1)
	}
	return w.givingWay
}

// ownRunnable counts the workers and empty goroutines of all pools that were made runnable
// and have not yet run. Giving way to those would gain nothing.
var ownRunnable atomic.Int32

// runQueues is room for the runtime's answers, so that asking allocates nothing.
type runQueues [2]metrics.Sample

// waiting is how many of the program's goroutines lack a processor while none is free.
// Go 1.25 does not tell, so there it is 0.
func (q *runQueues) waiting() int32 {
	*q = runQueues{{Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines/running:goroutines"}}
	metrics.Read(q[:])
	runnable, running := q[0].Value, q[1].Value
	if running.Kind() != metrics.KindUint64 || int(running.Uint64()) < runtime.GOMAXPROCS(0) {
		return 0
	}
	return max(int32(runnable.Uint64())-ownRunnable.Load(), 0)
}

// GiveWay is called between loops, for work that the queues do not show yet. Go looks at the
// network and at a processor's timers only when it has nothing else to run. So if the pool holds
// every processor, this now and then puts one worker to sleep and yields the caller's processor.
// A yield that took long, as among busy goroutines, puts off the next.
func (s *Scheduler) GiveWay() {
	start := now()
	if start < time.Duration(s.nextGiveWay.Load()) || bubble.Inside() {
		return
	}
	allAwake := func() bool { return s.asleep.countBelow(s.usable()) == 0 }
	if !s.inSection() && s.usable() > 1 && s.usable() >= runtime.GOMAXPROCS(0) && allAwake() {
		s.processorsWanted.CompareAndSwap(0, 1)
		SpinWhile(allAwake, callerMinSpin)
		runtime.Gosched()
	}
	end := now()
	s.nextGiveWay.Store(int64(end + max(giveWayInterval, 4*(end-start))))
}
