package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

const (
	// A worker that was in a loop for this long paid for the cache lines that it
	// took from the caller.
	worthJoining = 800 * time.Nanosecond

	// After this many loops in a row that were not, it holds back: it looks only
	// once in holdBack, and joins only a loop that it sees twice.
	shortLoopsToHoldBack = 2
	holdBack             = 1200 * time.Nanosecond

	pollsPerClockRead = 4

	noLane = shape.MaxThreads
)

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
	clock      time.Duration    // as last read, which is too slow to do on the way into a loop
	shortLoops int
	yield      bool // the last loop that it saw asked it not to spin
	permit     permit
	counters   counters
	_          [cpu.LineSize]byte
}

func (w *worker) init(s *Scheduler, id int) {
	w.scheduler, w.id = s, id
	w.sleeper.init()
}

// Serve makes the calling thread worker id, from 1 to Threads-1, until the
// shift ends. One thread at a time may be a given worker.
func (shift *Shift) Serve(id int) {
	w := &shift.scheduler.workers[id]
	w.shortLoops = 0
	w.scheduler.claimPermits()
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(func() { w.serve(shift) })
	}
	w.permit.release()
}

func (w *worker) serve(shift *Shift) {
	w.clock = now()
	for lastNews := w.clock; shift.on(); {
		news := w.scheduler.errands.runOne() || w.poll(shift)
		for polls := 1; w.eager() && !news && polls < pollsPerClockRead; polls++ {
			cpu.Pause()
			news = w.poll(shift)
		}
		if w.clock = now(); news {
			lastNews = w.clock
		}
		switch {
		case shift.overdue(w.clock):
			shift.End()
		case !w.maySpin(w.clock - lastNews):
			w.park(shift)
			w.clock = now()
			w.shortLoops, lastNews = 0, w.clock
		case !w.eager():
			for until := w.clock + holdBack; w.clock < until; w.clock = now() {
				cpu.Pause()
			}
		}
	}
	w.finishShift(shift)
}

func (w *worker) eager() bool { return w.shortLoops < shortLoopsToHoldBack }

func (w *worker) maySpin(idle time.Duration) bool {
	s := w.scheduler
	if idle >= s.spin || w.yield {
		if !s.inSection() || idle >= s.Spin() {
			return false
		}
	}
	return w.id < s.Limit() && w.permit.hold(s)
}

// poll looks at every slot once, helps where it should, and reports whether
// any loop with a lane for this worker has come or gone since the last time.
func (w *worker) poll(shift *Shift) (news bool) {
	for slot := range w.scheduler.loops {
		l := w.scheduler.loops[slot]
		t, before := l.ticket(), w.seen[slot]
		if t == before && !t.open() || l.laneOf(w.id) >= t.lanes() {
			continue
		}
		if t != before {
			w.seen[slot], w.yield, news = t, t&ticketYield != 0, true
		}
		if w.wants(l, t) && (w.eager() || t == before) && shift.on() {
			w.drained[slot] = t
			if w.help(l) && now()-w.clock >= worthJoining || !w.eager() {
				w.shortLoops = 0
			} else {
				w.shortLoops++
			}
			return true // the shift may have ended meanwhile
		}
	}
	return news
}

func (w *worker) wants(l *loop, t ticket) bool {
	return t.open() && t != w.drained[l.slot] && l.laneOf(w.id) < t.lanes()
}

// help works on l if it is still open, and reports whether it ran any tile.
func (w *worker) help(l *loop) bool {
	lane := l.laneOf(w.id)
	if lane >= len(l.lanes) || !l.join(lane) {
		return false
	}
	defer l.leave(lane)
	w.scheduler.note(eventJoin, w.id)
	return l.work(lane, w.id, &w.counters) > 0
}

// laneOf is the lane that a worker takes in this slot, or noLane if it is
// past the limit. Slots begin at different workers, so that small loops that
// overlap do not all ask for the same ones.
func (l *loop) laneOf(worker int) int {
	helpers := l.scheduler.Limit() - 1
	if worker > helpers {
		return noLane
	}
	lane := worker - l.rotation(helpers)
	if lane < 1 {
		lane += helpers
	}
	return lane
}

// workerAt is the inverse of laneOf.
func (l *loop) workerAt(lane, helpers int) *worker {
	return &l.scheduler.workers[1+(lane-1+l.rotation(helpers))%helpers]
}

func (l *loop) rotation(helpers int) int { return (l.slot*helpers + maxLoops - 1) / maxLoops }
