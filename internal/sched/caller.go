package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// callerMinSpin is how long a caller waits for its workers whatever the spin
// setting: about the time that it takes one to leave.
const callerMinSpin = 5 * time.Microsecond

// lead is the caller's side of a loop, in a slot that it has reserved.
func (l *loop) lead(body Body, job Job, lanes int) {
	for base := 0; base < job.Tiles && !l.stopped.Load(); base += int(l.latest.tiles) {
		published := l.publish(body, job, base, lanes, false)
		l.summon(0, l.visit)
		if l.workAsCaller() == l.latest.tiles && l.ticket() == published {
			l.unhelped = min(l.unhelped+1, soloAfter)
		} else {
			l.unhelped = 0
		}
		l.finish()
	}
}

func (l *loop) publish(body Body, job Job, base, lanes int, solo bool) ticket {
	p := &l.latest
	p.body, p.flags, p.merged, p.solo = body, job.Flags, job.Merged, solo
	p.base, p.tiles, p.laneCount = base, uint32(min(job.Tiles-base, roundTiles)), uint16(lanes)
	l.nextEpoch()

	t := l.ticket()&^(ticketLoop-1) + ticketLoop
	t |= ticket(lanes)<<lanesShift | ticketOpen
	if job.Flags&YieldWorkers != 0 {
		t |= ticketYield
	}
	if l.slot > 0 && callstack.Inside(callstack.Kernel) { // the outer loop has slot 0, as a rule
		t |= ticketInner
	}
	l.published = true
	l.current.Swap(uint64(t))
	l.scheduler.note(eventTicket, 0)
	return t
}

// finish returns once no worker is in the loop and none can enter. The caller
// has seen every lane empty by now, so any tile still to run is with a seated
// worker, who will not leave before it has run.
func (l *loop) finish() {
	for open := true; open; open = l.ticket().open() { // again if tiles were offered meanwhile
		l.current.And(^uint64(ticketOpen))
		l.scheduler.note(eventTicket, 0)
		for l.anySeated() {
			l.helpOrWait()
		}
	}
	l.published = false
}

func (l *loop) helpOrWait() {
	if l.anyUnclaimed() {
		l.workAsCaller()
	} else if !l.spinForWorkers() {
		l.caller.prepare()
		if l.mustWait() || !l.caller.cancel() {
			l.caller.wait()
		}
	}
}

func (l *loop) workAsCaller() (ran uint32) {
	d := &drainer{loop: l, plan: &l.latest}
	d.work(&l.counters)
	return d.ran
}

func (l *loop) mustWait() bool { return l.anySeated() && !l.anyUnclaimed() }

// spinForWorkers reports false if the caller must still wait after its spin.
func (l *loop) spinForWorkers() bool {
	if spinWhile(l.mustWait, callerMinSpin) {
		return true
	}
	s := l.scheduler
	spin := s.spin
	if s.inSection() {
		// No longer: the worker may be waiting for this very processor.
		spin = max(spin, DefaultSpin)
	}
	return spin > 0 && spinnerBudget() > 0 && spinWhile(l.mustWait, spin)
}

// spinWhile reports false if waiting still holds after the given time.
func spinWhile(waiting func() bool, spin time.Duration) bool {
	var start time.Duration
	for {
		for range 2 * pollsPerClockRead {
			cpu.Pause()
			if !waiting() {
				return true
			}
		}
		if t := now(); start == 0 {
			start = t
		} else if t-start >= spin {
			return false
		}
	}
}
