package sched

import (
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
	CanEnd   bool // one of the contexts may end
	Kind     Kind

	// CutIfSerial cuts a Merged loop into blocks even on one thread, so that it can stop.
	CutIfSerial bool
	// GiveWay lets other goroutines have the pool's processors now and then.
	GiveWay bool
}

// Run runs tiles 0 to job.Tiles-1 of body, and returns the first panic and the
// first error of any block or context. A nil s runs every tile on the caller. The
// end of every tile happens before Run returns.
func Run[B Body, P BodyPointer[B]](s *Scheduler, body *B, job *Job) (panicked *fault.PanicError, err error) {
	places := s.placesFor(job)
	if places < 2 {
		return runSerial(s, body, job)
	}
	l := s.enterLoop()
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
	return s.enterLoop().run(body, job, places, func() {})
}

func (s *Scheduler) placesFor(job *Job) int {
	if s == nil || job.Tiles < 2 || job.Limit == 1 || s.suspended.Load() != 0 {
		return 1
	}
	if s.FollowGOMAXPROCS && !s.awakeBelow(s.Threads) {
		s.readGOMAXPROCS()
	}
	places := min(job.Tiles, s.usable())
	if job.Limit > 0 {
		return min(places, job.Limit)
	}
	return places
}

// enterLoop marks the goroutine as the caller of a loop, and takes a record for that loop.
func (s *Scheduler) enterLoop() *loop {
	mark := marks.Enter(marks.Kernel, s.Owner)
	l := s.records.take(&mark.Record)
	mark.Loop = l
	if l.mark != mark { // helpers read this cache line
		l.mark = mark
	}
	if mark.Outer != nil {
		l.linkToOuter()
	}
	return l
}

// run is a loop as its caller sees it.
func (l *loop) run(body Body, job *Job, places int, emptyBox func()) (panicked *fault.PanicError, err error) {
	p := plan{body: body, flags: l.scheduler.flagsFor(job), canEnd: job.CanEnd}
	p.cut.set(job.Tiles, places, job.Kind)
	if !job.Contexts.Empty() {
		l.contexts, p.hasContexts = job.Contexts, true
	}
	l.deal(&p)
	l.recruit(places)
	l.scheduler.idle.noteFlags(p.flags)

	finished := false
	defer func() {
		if !finished { // a kernel called runtime.Goexit
			l.awaitHelpers(places, false)
		}
		emptyBox()
		panicked, err = l.end(&p)
	}()
	l.runner.begin(l, 0, &p.cut)
	tiles := l.runner.work(&p, l.counters)
	untaken := l.awaitHelpers(places, true)
	if tiles == job.Tiles || untaken == places-1 {
		l.counters.alone.Add(1)
	}
	finished = true
	return nil, nil
}

func (s *Scheduler) flagsFor(job *Job) Flags {
	if cpu.FlushesDenormals() { // inherited, or a result would depend on which thread ran the tile
		return job.Flags | s.Flags | DisableDenormals
	}
	return job.Flags | s.Flags
}

// awaitHelpers follows the caller's last block. It returns once no helper is in the loop and
// none can join it, and says how many offers nobody had taken.
func (l *loop) awaitHelpers(places int, helpInner bool) (untaken int) {
	// The offers go first, so that no worker comes in vain while the caller waits.
	for place := 1; place < places; place++ {
		if l.shares[place].withdraw() {
			untaken++
		}
	}
	for place := 1; place < places; place++ {
		share := &l.shares[place]
		for share.offered() {
			l.awaitHelper(place, helpInner)
			share.withdraw() // a helper that is called away leaves the offer standing
		}
	}
	return untaken
}

// end makes the record fit for the next loop, and releases it.
func (l *loop) end(p *plan) (panicked *fault.PanicError, err error) {
	if l.stopped.Load() != 0 {
		panicked, err = l.takeFailure()
	}
	if p.hasContexts {
		l.contexts = Contexts{}
	}
	l.unlink()
	l.mark.Leave()
	l.scheduler.records.release(l)
	return panicked, err
}
