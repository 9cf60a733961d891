package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// Job is what the scheduler must know of a loop besides its Body.
type Job struct {
	Tiles    int
	Flags    Flags
	Limit    int // the most threads that it may use, the caller included; 0 for no limit
	Contexts Contexts
	CanEnd   bool // one of the contexts may end
	Kind     Kind

	// FloatMode is the mode of a caller in C, which switches to the default mode before it enters Go. Run adds
	// the bits of the calling thread's present mode, which is either the default or the same as this one.
	FloatMode cpu.FloatMode

	// LargestTile is the tile that the caller starts on if each thread has one, since a worker may come late.
	LargestTile int

	// CutIfSerial cuts a loop of merged tiles into blocks even on one thread, so that it can stop.
	CutIfSerial bool

	// HoldsThread says that the caller keeps an OS thread even while it blocks; see starting.go.
	HoldsThread bool
}

// Run runs tiles 0 to job.Tiles-1 of body, and returns the first panic and the
// first error of any block or context. A nil s runs every tile on the caller. The
// end of every tile happens before Run returns.
func Run[B Body, P BodyPointer[B]](s *Scheduler, body *B, job *Job) (panicked *fault.PanicError, err error) {
	defer enterFloatScope(s, job).leave()
	places := s.placesFor(job)
	if places < 2 || !s.tryStart(job) {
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

// RunFunc is Run for a Body of a function type. A function fits in an interface value, so it
// needs no copy on the heap (a box; see body.go). That saves each helper a cache miss.
func RunFunc(s *Scheduler, body Body, job *Job) (panicked *fault.PanicError, err error) {
	defer enterFloatScope(s, job).leave()
	places := s.placesFor(job)
	if places < 2 || !s.tryStart(job) {
		return runSerial(s, &body, job)
	}
	return s.enterLoop().run(body, job, places, func() {})
}

// placesFor returns how many threads the job may use, the caller included.
func (s *Scheduler) placesFor(job *Job) int {
	if s == nil || job.Tiles < 2 || job.Limit == 1 || s.serialOnly.Load() {
		return 1
	}
	if s.FollowGOMAXPROCS && s.mayNeedGOMAXPROCS() {
		s.readGOMAXPROCS()
	}
	places := min(job.Tiles, s.usable())
	if job.Limit > 0 {
		places = min(places, job.Limit)
	}
	return places
}

// tryStart reports whether the job may have helpers now. If so, noteStarted must follow.
func (s *Scheduler) tryStart(job *Job) bool { return !job.HoldsThread || s.starting.tryEnter() }

// noteStarted undoes tryStart.
func (s *Scheduler) noteStarted(job *Job) {
	if job.HoldsThread {
		s.starting.leave()
	}
}

// enterLoop notes in package marks that the goroutine is inside a loop, and takes a record for that loop.
func (s *Scheduler) enterLoop() *loop {
	mark := marks.Enter(marks.Kernel, s.Owner)
	l := s.records.take(&mark.Record)
	mark.Loop = l
	if l.mark != mark { // a needless write would take this cache line from the helpers
		l.mark, l.policy.Busy = mark, mark.Busy()
	}
	if mark.Outer != nil {
		l.linkToOuter()
	}
	return l
}

// run returns once all the tiles have ended and the helpers have left.
func (l *loop) run(body Body, job *Job, places int, emptyBox func()) (panicked *fault.PanicError, err error) {
	helpers, finished := 0, false
	defer func() {
		if !finished { // a kernel called runtime.Goexit
			l.stop()
			l.awaitHelpers(places, false)
		} else if helpers == 0 {
			l.counters.alone.Add(1)
		}
		emptyBox()
		panicked, err = l.end(job, helpers)
	}()
	if !job.Contexts.Empty() {
		l.contexts = job.Contexts
	}
	help := l.askForHelp(body, job, places)
	if help == policy.HelpIfSlow {
		l.scheduler.noteStarted(job)
		helpers = l.beginAlone(body, job, places)
	} else {
		var p plan
		p.set(body, job, places)
		l.start(&p, job, 0, help)
		helpers = l.workAsCaller(&p, job.Tiles)
	}
	finished = true
	return nil, nil
}

// start offers the tiles from firstTile on, and has helpers come as soon as the policy says. It undoes
// tryStart.
func (l *loop) start(p *plan, job *Job, firstTile int, help policy.Help) {
	l.deal(p, firstTile, job.LargestTile)
	places := int32(p.partition.places)
	if l.places.Load() != places {
		l.places.Swap(places)
	}
	if help == policy.HelpNow {
		l.recruit()
	} else {
		l.helpDue.Store(int64(l.policy.HelpDue()))
		l.putOff(l.policy.HelpDue())
	}
	l.scheduler.noteStarted(job)
	l.scheduler.policy.NoteYieldWorkers(job.Flags&YieldWorkers != 0)
}

// workAsCaller returns once all the dealt tiles have ended, or the loop has stopped and has no helper. It
// counts the helpers that ran any.
func (l *loop) workAsCaller(p *plan, dealt int) (helpers int) {
	r, places := &l.runner, int(p.partition.places)
	r.begin(l, 0, p)
	tiles := r.work(p, l.counters)
	untaken := l.withdrawOffers(places) // before the wait, so that no worker joins for nothing
	for !l.awaitHelpers(places, true) { // a helper has given tiles back, or has left some behind
		l.offerAgain(p)
		r.begin(l, 0, p)
		r.take()
		tiles += r.work(p, l.counters)
		l.withdrawOffers(places)
	}
	if tiles == dealt || untaken == places-1 && l.stopped() {
		return 0
	}
	return max(places-1-untaken, 1) // a helper that leaves early leaves its offer open
}

// withdrawOffers ends the offers that no helper has taken, and counts them.
func (l *loop) withdrawOffers(places int) (untaken int) {
	for place := 1; place < places; place++ {
		if l.shares[place].withdraw(l.stopped()) {
			untaken++
		}
	}
	return untaken
}

// awaitHelpers reports true once no helper is in the loop and none can join it. It reports false if some share
// has tiles again, which the caller must offer or run before it waits any longer.
func (l *loop) awaitHelpers(places int, helpInner bool) (done bool) {
	for place := 1; place < places; place++ {
		share := &l.shares[place]
		for share.offered() {
			if l.tilesWereGivenBack() || share.hasTiles() && !l.stopped() {
				return false
			}
			l.awaitHelper(place, helpInner)
			share.withdraw(l.stopped()) // a helper that leaves early does not end its offer
		}
	}
	return true
}

// end makes the record fit for the next loop, and releases it.
func (l *loop) end(job *Job, helpers int) (panicked *fault.PanicError, err error) {
	if l.signal.Load() != 0 && l.signal.Swap(0)&stopBit != 0 {
		panicked, err = l.takeFailure()
	}
	if !job.Contexts.Empty() {
		l.contexts = Contexts{}
	}
	s, outer := l.scheduler, l.mark.Outer
	giveWay := l.policy.EndLoop(helpers)
	l.unlink()
	l.mark.Leave()
	s.records.release(l)
	if giveWay && outer.Is(marks.Turn) {
		outer.GiveWayAfter = true // other callers may be waiting for the turn
	} else if giveWay {
		policy.GiveWayAsCaller()
	}
	return panicked, err
}
