package pool

import (
	"context"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Describe fills in what a loop takes from p: a view's limit and contexts. Ctx is a further
// context, or nil. Job has its tiles and flags already.
func (p *Pool) Describe(job *sched.Job, ctx context.Context) {
	if p != nil {
		job.Limit, job.Contexts = int(p.limit), p.contexts
		job.CutIfSerial = !p.contexts.Empty()
	}
	if ctx != nil {
		job.Contexts = p.Contexts().With(ctx)
	}
	hasContexts := !job.Contexts.Empty()
	mayHaveHelpers := job.Tiles > 1 && p.Scheduler() != nil
	if (hasContexts || mayHaveHelpers) && bubble.Inside() {
		// A bubble's loops run on their callers. Its contexts are not asked whether they can end,
		// since Done makes a channel, and one that was made in a bubble is fatal outside it.
		job.Limit, job.CanEnd = 1, hasContexts
		return
	}
	job.CanEnd = hasContexts && job.Contexts.CanEnd()
}

// AfterLoop is called once a loop's caller holds nothing that other callers wait for.
func (p *Pool) AfterLoop() {
	s := p.Scheduler()
	if s != nil && s.YieldDue() && !bubble.Inside() {
		s.YieldAsCaller()
	}
}

// Stats are zero for a pool that has no scheduler.
func (p *Pool) Stats() sched.Stats {
	s := p.Scheduler()
	if s == nil {
		return sched.Stats{TilesByThread: make([]uint64, p.Threads())}
	}
	return bubble.Call(s.Stats) // for the real clock
}

// Section runs body, and keeps the workers awake meanwhile.
func (p *Pool) Section(body func()) {
	s := p.Scheduler()
	if s == nil || bubble.Inside() { // a bubble's loops have no use for workers
		body()
		return
	}
	s.Section(body)
}
