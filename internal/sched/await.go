package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// This file is how a caller waits for a helper that is in its last block.

// awaitHelper returns once the helper at place has left, or tiles were given back, or the caller
// has helped an inner loop. It may also return for no reason.
func (l *loop) awaitHelper(place int, helpInner bool) {
	s, share := l.scheduler, &l.shares[place]
	var inner position
	searched := s.alerts.Load() - 1 // the value of alerts at the latest search
	mustWait := func() bool {
		if !share.working() || l.tilesWereGivenBack() {
			return false
		}
		alerts := s.alerts.Load()
		if helpInner && alerts != searched {
			searched = alerts
			inner = l.findInnerPlace()
		}
		return inner.loop == nil
	}
	stillWaiting := mustWait() && !policy.SpinWhile(mustWait, idleAfter)
	if stillWaiting {
		l.reportIdle()
	}
	if stillWaiting && !s.policy.SpinAsCaller(mustWait) {
		s.listSleepingCaller(l)
		searched = s.alerts.Load() - 1 // search once more, since an inner loop that was already queued raised no alert
		l.caller.sleepWhile(place, mustWait)
		s.unlistSleepingCaller(l)
	}
	if inner.loop != nil {
		l.helpInner(inner)
	}
}

// sleeper is how a caller sleeps. The caller sets awaited, checks its condition once more, and then
// blocks. A helper changes the condition, and then reads awaited. Each writes before it reads, so
// at least one sees the other.
//
// Whoever swaps awaited back to 0 ends the sleep. If that is a helper, it sends on wakeUp, and the
// caller must receive even if it no longer needs to wait.
type sleeper struct {
	awaited atomic.Int32 // the place whose helper it waits for, or 0 while it is awake
	wakeUp  chan struct{}
}

func (s *sleeper) sleepWhile(place int, mustWait func() bool) {
	s.awaited.Swap(int32(place))
	if mustWait() || s.awaited.Swap(0) == 0 {
		<-s.wakeUp
	}
}

func (s *sleeper) wakeIfAwaiting(place int) {
	if int(s.awaited.Load()) == place {
		s.wake()
	}
}

func (s *sleeper) wake() {
	if s.awaited.Swap(0) != 0 {
		s.wakeUp <- struct{}{}
	}
}
