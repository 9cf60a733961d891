package sched

import "github.com/pthreadpool/pthreadpool/internal/shape"

const noLane = shape.MaxThreads

// help works on the loop whose ticket the worker has seen, if that is still open.
// A later loop may have other lanes, or be one for the next shift.
//
// The caller may be waiting for nothing but this worker's seat. So the worker
// leaves as soon as its own lane is empty, looks at the others from outside, and
// comes back only if there is something to steal.
func (w *worker) help(l *loop, seen ticket) {
	lane := l.laneOf(w.id)
	if !l.join(w.id, lane, seen) {
		return
	}
	owner := &drainer{loop: l, plan: &w.plan, lane: lane, thread: w.id, victim: lane, ownLaneOnly: true}
	w.workAndLeave(owner)
	if t := l.ticket(); !t.open() || t.loopsSince(seen) > 0 {
		return
	}
	if _, tiles := owner.findVictim(); tiles.size() > 0 && l.join(w.id, lane, seen) {
		w.workAndLeave(&drainer{loop: l, plan: &w.plan, lane: lane, thread: w.id, victim: lane})
	}
}

func (w *worker) workAndLeave(d *drainer) {
	defer d.leave(d.lane)
	w.scheduler.note(eventJoin, w.id)
	w.plan = d.latest
	d.work(&w.counters)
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
