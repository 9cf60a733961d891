package sched

import "github.com/pthreadpool/pthreadpool/internal/shape"

const noLane = shape.MaxThreads

// help works on l if it is still open, and returns how many tiles it ran.
//
// The caller may be waiting for nothing but this worker's seat. So the worker
// leaves as soon as its own lane is empty, looks at the others from outside, and
// comes back only if there is something to steal.
func (w *worker) help(l *loop) (ran uint32) {
	lane := l.laneOf(w.id)
	if lane >= len(l.lanes) || !w.timedJoin(l, lane) {
		return 0
	}
	joined := l.ticket()
	owner := &drainer{loop: l, lane: lane, victim: lane, ownLaneOnly: true}
	w.workAndLeave(owner)
	if l.ticket() != joined { // closed, or there is a new reason to join, which a poll will find
		return owner.ran
	}
	if _, tiles := owner.findVictim(); tiles.size() == 0 || !l.join(lane) {
		return owner.ran
	}
	thief := &drainer{loop: l, lane: lane, victim: lane}
	w.workAndLeave(thief)
	return owner.ran + thief.ran
}

func (w *worker) workAndLeave(d *drainer) {
	defer d.leave(d.lane)
	w.scheduler.note(eventJoin, w.id)
	w.plan = d.loop.plan
	d.plan, d.thread = &w.plan, w.id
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
