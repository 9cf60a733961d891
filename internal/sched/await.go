package sched

import "sync/atomic"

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
	stillWaiting := mustWait() && !SpinWhile(mustWait, idleAfter)
	if stillWaiting {
		l.reportIdle()
	}
	if stillWaiting && !s.idle.spinAsCaller(mustWait) {
		s.listSleepingCaller(l)
		searched = s.alerts.Load() - 1 // an inner loop that was still in the queue has raised no alert
		l.caller.sleepWhile(place, mustWait)
		s.unlistSleepingCaller(l)
	}
	if inner.loop != nil {
		l.helpInner(inner)
	}
}

// sleeper is how a caller sleeps. It says that it sleeps, looks once more, and then blocks.
// Whoever brings about what it waits for reads afterwards whether it sleeps. Each writes before it
// reads, so at least one sees the other. Of all who try to end a sleep, one succeeds. If that is
// not the sleeper, it rings the alarm.
type sleeper struct {
	awaited atomic.Int32 // the place whose helper it waits for, or 0 while it is awake
	alarm   chan struct{}
}

func (s *sleeper) sleepWhile(place int, mustWait func() bool) {
	s.awaited.Swap(int32(place))
	if mustWait() || s.awaited.Swap(0) == 0 {
		<-s.alarm
	}
}

func (s *sleeper) wakeIfAwaiting(place int) {
	if int(s.awaited.Load()) == place {
		s.wake()
	}
}

func (s *sleeper) wake() {
	if s.awaited.Swap(0) != 0 {
		s.alarm <- struct{}{}
	}
}
