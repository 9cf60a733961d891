package pool

import (
	"context"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// FillJob adds p's thread limit and contexts to a job whose Tiles and Flags are set already. If ctx is
// not nil, the loop stops with that context too.
func (p *Pool) FillJob(job *sched.Job, ctx context.Context) { //nolint:revive // ctx is optional, and is only stored in the job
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
		// In a synctest bubble, a loop runs on its caller alone. Its contexts are assumed to be able to
		// end, because finding out calls Done. Done may create a channel, and a channel that was
		// created in a bubble crashes the program when it is used outside.
		job.Limit, job.CanEnd = 1, hasContexts
		return
	}
	job.CanEnd = hasContexts && job.Contexts.CanEnd()
}

// Stats returns the scheduler's counters, or zeros for a pool that has no scheduler.
func (p *Pool) Stats() sched.Stats {
	s := p.Scheduler()
	if s == nil {
		return sched.Stats{TilesByThread: make([]uint64, p.Threads())}
	}
	return bubble.Call(s.Stats) // the times must come from the real clock, not a bubble's
}

// Section runs body, and keeps the workers awake meanwhile.
func (p *Pool) Section(body func()) {
	s := p.Scheduler()
	if s == nil || bubble.Inside() { // loops in a bubble use no workers
		body()
		return
	}
	s.Section(body)
}
