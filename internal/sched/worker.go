package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

const pollsPerClockRead = 8

// worker is the state of one worker thread.
type worker struct {
	scheduler *Scheduler
	id        int
	sleeper   sleeper
	wokenFor  *loop // written by whoever wakes the worker
	_         [cpu.LineSize]byte

	// Only the worker writes these.
	seen       [maxLoops]ticket // at the last poll
	drained    [maxLoops]ticket // when it last found nothing more to do there
	nextSlot   int              // to look at; they take turns, so that none is starved
	yield      bool             // the last loop that it saw asked it not to spin
	overdue    bool             // the shift, when it last read the clock
	lastHelped *loop
	patience
	plan     plan // of the loop that it helps: each write to a ticket takes the original's line away
	permit   permit
	counters counters
	_        [cpu.LineSize]byte
}

func (w *worker) init(s *Scheduler, id int) {
	w.scheduler, w.id = s, id
	w.sleeper.init()
}

// Serve makes the calling thread worker id, from 1 to Threads-1, until the
// shift ends. One thread at a time may be a given worker.
func (shift *Shift) Serve(id int) {
	w := &shift.scheduler.workers[id]
	w.overdue = false
	shift.awaited.Add(-1)
	w.scheduler.claimPermits()
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(func() { w.serve(shift) })
	}
	w.permit.release()
}

func (w *worker) serve(shift *Shift) {
	clock := now()
	w.beginTurn(false, clock)
	for lastNews := clock; shift.on(); {
		found := w.poll(shift)
		// The clock is too slow to read on the way into a loop.
		before := clock
		if clock = now(); found != nothing {
			lastNews = clock
		}
		if found == aLoop {
			w.afterLoop(clock-before, clock)
		} else if w.holdsBack {
			w.afterNap(clock)
		}
		if w.overdue = shift.overdue(clock); w.overdue {
			shift.expire()
		}
		switch {
		case !w.maySpin(clock - lastNews):
			w.park(shift)
			clock = now()
			lastNews = clock
			w.beginTurn(false, clock)
		case w.holdsBack:
			spinWhile(func() bool { return true }, nap)
			clock = now()
		}
	}
	w.finishShift(shift)
}

func (w *worker) maySpin(idle time.Duration) bool {
	s := w.scheduler
	if idle >= s.spin || w.yield {
		if !s.inSection() || idle >= s.Spin() {
			return false
		}
	}
	return w.id < s.Limit() && w.permit.hold(s) && (!w.displacesACaller() || s.inSection())
}

// finding is the outcome of a poll.
type finding int

const (
	nothing finding = iota
	news            // an errand has come, or a ticket has changed
	aLoop           // that the worker joined, or was too late for
)

// poll looks at every slot, several times unless the worker holds back, and helps
// the first loop that it should.
func (w *worker) poll(shift *Shift) (found finding) {
	if w.scheduler.errands.runOne() {
		return news
	}
	loops := w.scheduler.loops
	for range pollsPerClockRead {
		for range loops {
			l := loops[w.nextSlot]
			if w.nextSlot++; w.nextSlot == len(loops) {
				w.nextSlot = 0
			}
			t, before := l.ticket(), w.seen[l.slot]
			if t == before && (!t.open() || t == w.drained[l.slot]) || l.laneOf(w.id) >= t.lanes() {
				continue
			}
			w.seen[l.slot], w.yield, found = t, t&ticketYield != 0, max(found, news)
			begun := t.loopsSince(before)
			w.loops += begun
			switch {
			case w.holdsBack && begun > 0: // only a loop that outlasts a nap is worth it
			case w.wants(l, t) && shift.on():
				w.drained[l.slot], w.lastHelped = t, l
				w.helpInShift(shift, l, t)
				return aLoop
			case begun > 0:
				found = aLoop
			}
		}
		if w.holdsBack || found == aLoop {
			break
		}
		cpu.Pause()
	}
	return found
}

func (w *worker) wants(l *loop, t ticket) bool {
	return t.open() && t != w.drained[l.slot] && l.laneOf(w.id) < t.lanes()
}
