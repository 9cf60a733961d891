package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// callerMinSpin is how long a caller waits for its workers whatever the spin
// setting: about the time that it takes one to leave.
const callerMinSpin = 5 * time.Microsecond

// soloAfter is how many loops in a row must end before any worker comes for the
// next to be solo. Its caller then has every tile in its own lane, and runs
// them in two chunks. A worker that does come has to steal.
const soloAfter = 3

// lead is the caller's side of a loop, in a slot that it has reserved.
func (l *loop) lead(body Body, job Job, lanes int) error {
	l.counters.loops.Add(1)
	for base := 0; base < job.Tiles && !l.stopped.Load(); base += int(l.tiles) {
		l.body, l.flags, l.merged = body, job.Flags, job.Merged
		l.base, l.tiles, l.laneCount = base, uint32(min(job.Tiles-base, roundTiles)), uint16(lanes)
		l.solo = l.unhelped == soloAfter && !job.Merged
		l.nextEpoch()
		published := l.publish()
		l.summon(0, l.visit)
		if l.work(0, 0, &l.counters) == l.tiles && l.ticket() == published {
			l.unhelped = min(l.unhelped+1, soloAfter)
		} else {
			l.unhelped = 0
		}
		l.finish()
	}
	if l.panicked != nil {
		panic(l.panicked)
	}
	return l.err
}

// release frees the slot of a finished loop.
func (l *loop) release() {
	if l.stopped.Load() {
		l.panicked, l.err = nil, nil
		l.stopped.Store(false)
	}
	l.reserved.Store(false)
}

func (l *loop) publish() ticket {
	t := l.ticket()/ticketStep*ticketStep + ticketStep
	t |= ticket(l.laneCount)<<lanesShift | ticketOpen
	if l.flags&YieldWorkers != 0 {
		t |= ticketYield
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
		l.work(0, 0, &l.counters)
	} else if !l.spinForWorkers() {
		l.caller.prepare()
		if l.mustWait() || !l.caller.cancel() {
			l.caller.wait()
		}
	}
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
