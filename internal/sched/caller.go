package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Job is what the scheduler must know of a loop besides its Body.
type Job struct {
	Tiles    int
	Flags    Flags
	Limit    int // on its threads, the caller included; 0 for none
	Contexts Contexts

	// Merged says that the Body hands a whole block to one call of the kernel.
	Merged bool
	// Split cuts such a loop into blocks even on one thread, so that it can stop.
	Split bool
}

// Run runs tiles 0 to job.Tiles-1 of body, and returns the first panic and the
// first error of any block or context. A nil s runs every tile on the caller. The
// end of every tile happens before Run returns.
func Run[B Body, P BodyPointer[B]](s *Scheduler, body *B, job *Job) (panicked *fault.PanicError, err error) {
	places := s.placesFor(job)
	if places < 2 {
		return runSerial(s, body, job)
	}
	l := s.takeRecord()
	box := boxFor[B, P](&l.boxes)
	*box = *body
	return l.run(box, job, places, func() {
		var none B
		*box = none // an idle pool must not keep the kernel alive
	})
}

// RunParts is Run for Parts, which fit in an interface and so need no box.
func RunParts(s *Scheduler, body Parts, job *Job) (panicked *fault.PanicError, err error) {
	places := s.placesFor(job)
	if places < 2 {
		return runSerial(s, &body, job)
	}
	return s.takeRecord().run(body, job, places, func() {})
}

func (l *loop) run(body Body, job *Job, places int, emptyBox func()) (panicked *fault.PanicError, err error) {
	plan := plan{body, newCut(job.Tiles, places, job.Merged), l.scheduler.flagsFor(job), job.Contexts.CanEnd()}
	l.deal(&plan.cut)
	opened := l.begin(&plan, &job.Contexts)
	defer func() { // also if a kernel calls runtime.Goexit
		l.awaitHelpers(false)
		emptyBox()
		panicked, err = l.end(opened)
	}()
	r := &l.shares[0].runner
	r.begin(plan.cut, nil)
	r.work(&plan, &l.counters)
	l.close()
	l.awaitHelpers(true)
	return nil, nil
}

func (s *Scheduler) placesFor(job *Job) int {
	if s == nil || job.Tiles < 2 || s.suspended.Load() != 0 || bubble.Inside() {
		return 1
	}
	s.followGOMAXPROCS()
	places := min(job.Tiles, s.usable())
	if job.Limit > 0 {
		return min(places, job.Limit)
	}
	return places
}

func (s *Scheduler) flagsFor(job *Job) Flags {
	if cpu.FlushesDenormals() { // inherited, or a result would depend on which thread ran the tile
		return job.Flags | s.Flags | DisableDenormals
	}
	return job.Flags | s.Flags
}

// begin opens the loop, and sees to it that helpers come.
func (l *loop) begin(p *plan, contexts *Contexts) (opened state) {
	s := l.scheduler
	mark := marks.Enter(marks.Kernel, s.Owner)
	mark.Loop = l
	for m := mark.Outer; m != nil; m = m.Outer {
		if outer, ok := m.Loop.(*loop); ok && outer.scheduler == s {
			l.outer.Store(outer)
			break
		}
	}
	if yield := p.flags&YieldWorkers != 0; yield != s.yield.Load() {
		s.yield.Store(yield)
	}
	if !contexts.Empty() {
		l.contexts = *contexts
	}
	if l.mark != mark {
		l.mark = mark
	}
	oldCapacity := max(int(l.places)-1, 0)
	l.plan = *p
	l.emptied.clear()
	opened = l.open(oldCapacity, int(p.places)-1)

	if s.overlapping() {
		s.overlaps.Add(1)
	}
	l.recruit()
	return opened
}

// awaitHelpers returns once a loop that is closed has no helper. Meanwhile the
// caller may help the loops that began inside it. It helps no others, whose kernels
// might need a lock that it holds, and would delay it.
func (l *loop) awaitHelpers(helpInner bool) {
	var inner *loop
	mustWait := func() bool {
		if inner = nil; l.load().helpers() == 0 {
			return false
		}
		if helpInner {
			inner = l.innerWithRoom()
		}
		return inner == nil
	}
	for {
		if mustWait() && !l.scheduler.spinAsCaller(mustWait) {
			l.caller.sleepWhile(mustWait)
		} else if inner != nil {
			l.helpInner(inner)
		} else {
			return
		}
	}
}

func (l *loop) innerWithRoom() (found *loop) {
	if l.scheduler.overlapping() {
		l.scheduler.root.each(func(other *loop) {
			if found == nil && other.within(l) && other.load().hasRoom() {
				found = other
			}
		})
	}
	return found
}

func (l *loop) helpInner(inner *loop) {
	if !inner.join() || !inner.within(l) { // the record may have a new loop by now
		inner.leave(false)
		return
	}
	mark := marks.Enter(marks.Kernel, l.scheduler.Owner)
	defer mark.Leave()
	inner.help(1, mark, &l.counters, nil)
}

// end makes the record fit for the next loop, and releases it.
func (l *loop) end(opened state) (panicked *fault.PanicError, err error) {
	for place := range l.places { // writing the bounds too fetches every share's line at once, for the next deal
		l.shares[place].bounds, l.shares[place].occupied = 0, atomic.Bool{}
	}
	l.body = nil // an idle pool must not keep the kernel alive
	if l.stopped.Load() != 0 {
		panicked, err = l.panicked, l.err
		if err == nil {
			err = l.contexts.Err()
		}
		l.panicked, l.err = nil, nil
		l.stopped.Store(0)
	}
	if !l.contexts.Empty() {
		l.contexts = Contexts{}
	}
	if l.outer.Load() != nil {
		l.outer.Store(nil)
	}
	if l.load()/stateHelped == opened/stateHelped {
		l.counters.alone.Add(1)
	}
	l.mark.Leave()
	l.release()
	return panicked, err
}
