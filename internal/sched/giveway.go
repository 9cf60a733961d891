package sched

import (
	"runtime"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// giveWayInterval bounds what GiveWay costs, one wake-up each time, to about 5%.
const giveWayInterval = time.Millisecond

// GiveWay is called between loops. Go looks at the network and at a processor's timers
// only when it has nothing else to run, or every 10 to 20 ms. So if the pool holds every
// processor, this now and then puts one worker to sleep and yields the caller's processor.
// A yield that took long, as among busy goroutines, puts off the next.
func (s *Scheduler) GiveWay() {
	start := now()
	if start < time.Duration(s.nextGiveWay.Load()) || bubble.Inside() {
		return
	}
	allAwake := func() bool { return s.asleep.countBelow(s.usable()) == 0 }
	if !s.inSection() && s.usable() > 1 && s.usable() >= runtime.GOMAXPROCS(0) && allAwake() {
		s.givingWay.Store(true)
		SpinWhile(allAwake, callerMinSpin)
		runtime.Gosched()
	}
	end := now()
	s.nextGiveWay.Store(int64(end + max(giveWayInterval, 4*(end-start))))
}
