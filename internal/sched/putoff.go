package sched

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// The policy may put off the waking of workers for a loop. Such a loop has its offers, but is not in the
// queue, so no worker looks at it. A timer, the watchdog, announces it if it runs for long.
//
// No loop is forgotten. A thread that puts a loop off takes it out of the queue, and then makes sure that the
// watchdog is set. When the watchdog fires, it marks itself as not set, and then looks at every kept record.
// So either the watchdog sees the loop, or that thread sets it again.

// watchdog is that timer.
type watchdog struct {
	due atomic.Int64 // when it fires, or Forever if it is not set; it changes under the scheduler's lock

	// timer is made when it is first needed. If it were made in advance, with a distant time, and then
	// stopped, one of Go's threads would keep waiting for that time. Go reports no deadlock meanwhile.
	timer *time.Timer
}

// putOff leaves a loop that has an offer at a vacant place without help, until the given time at the latest.
func (l *loop) putOff(until time.Duration) {
	if l.spare { // the watchdog would not find it
		l.announce()
		return
	}
	l.leaveQueue()
	l.scheduler.setWatchdog(until)
}

func (s *Scheduler) setWatchdog(latest time.Duration) {
	w := &s.watchdog
	if w.due.Load() <= int64(latest) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.due.Load() <= int64(latest) {
		return
	}
	w.due.Swap(int64(latest))
	if w.timer == nil {
		w.timer = time.AfterFunc(latest-policy.Now(), s.announceOverdue)
	} else {
		w.timer.Reset(latest - policy.Now())
	}
}

// announceOverdue is what the watchdog runs.
func (s *Scheduler) announceOverdue() {
	s.mu.Lock()
	s.watchdog.due.Swap(int64(Forever))
	s.mu.Unlock()
	s.readGOMAXPROCS()
	for l := range s.records.allKept() {
		if l.vacancy(0) == 0 { // a queued loop is not skipped, since it may have woken no worker
			continue
		}
		due := time.Duration(l.helpDue.Load())
		if policy.Now() >= due {
			l.announce()
		} else {
			s.setWatchdog(due)
		}
	}
}
