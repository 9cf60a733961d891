// Package pool implements all of a pool except the shapes of its loops: starting and stopping its
// workers, views, the turns of Legacy loops, and loans. The root package documents their behaviour.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Pool is a pool or a view of one. A nil *Pool and the zero Pool have no workers.
type Pool struct {
	base     *Pool          // the pool behind a view, never a view itself; nil for a view of a nil pool
	core     *core          // nil if there are no workers
	contexts sched.Contexts // from WithContext
	turn     turnLock       // a view uses its base's lock, not this one
	limit    int32          // from WithLimit; 0 for no limit
	isView   bool
	identity marks.Owner // owns the Turn marks, since a pool without a core has turns too
}

// core is the state that a pool with workers shares with its views. Once the pool and all its views are
// unreachable, a cleanup closes the workers.
type core struct {
	*workers
	isDefault bool
	cleanup   runtime.Cleanup
	everLent  sync.Once // the first loan stops the cleanup, since C code may keep the handle

	interceptors atomic.Pointer[[]Interceptor] // nil if there are none; replaced while mu is held
	simulated    bool                          // the pool is from Simulated
}

func newPool(w *workers) *Pool {
	c := &core{workers: w}
	c.cleanup = runtime.AddCleanup(c, (*workers).closeLater, w)
	return &Pool{core: c}
}

// MakeDefault makes a new pool refuse Close and SetActiveThreads.
func (p *Pool) MakeDefault() { p.core.isDefault = true }

// Scheduler returns the pool's scheduler, or nil for a pool that only ever runs serially.
func (p *Pool) Scheduler() *sched.Scheduler {
	if p == nil || p.core == nil {
		return nil
	}
	return p.core.scheduler
}

// Native reports whether there is a C pool behind p.
func (p *Pool) Native() bool { return p.Scheduler() != nil && p.core.cPool != nil }

// Threads counts the workers and the caller.
func (p *Pool) Threads() int {
	s := p.Scheduler()
	if s == nil {
		return 1
	}
	return p.limited(s.Threads)
}

// ActiveThreads is the count that SetActiveThreads set, or a view's limit if that is lower.
func (p *Pool) ActiveThreads() int {
	s := p.Scheduler()
	if s == nil {
		return 1
	}
	return p.limited(s.Limit())
}

// limited lowers a thread count to the view's limit, if it has one.
func (p *Pool) limited(threads int) int { return min(threads, cmp.Or(int(p.limit), threads)) }

// SetActiveThreads limits the threads of loops that start later.
func (p *Pool) SetActiveThreads(n int) error {
	if err := p.checkOwned("limited"); err != nil {
		return err
	}
	if n < 0 || n > p.Threads() {
		return fmt.Errorf("pthreadpool: the active thread count is %d: use 1 to %d, or 0 for all", n, p.Threads())
	}
	s := p.Scheduler()
	if s != nil {
		s.SetLimit(cmp.Or(n, p.Threads()))
	}
	return nil
}

// checkOwned returns an error for a view and for the default pool, whose workers others rely on. The
// action is what the caller wanted done to them: "closed" or "limited".
func (p *Pool) checkOwned(action string) error {
	switch {
	case p != nil && p.isView:
		return fmt.Errorf("pthreadpool: a view shares its pool's workers and cannot be %s; call that on the pool", action)
	case p.Scheduler() != nil && p.core.isDefault:
		return fmt.Errorf("pthreadpool: the default pool is shared and cannot be %s; use New for one of your own", action)
	}
	return nil
}

// insideOwnKernel reports whether the calling goroutine is inside a kernel, a thread hook or a thread
// callback of p.
func (p *Pool) insideOwnKernel() bool {
	s := p.Scheduler()
	return s != nil && marks.Inside(marks.Kernel|marks.Hook, s.Owner)
}

// Base returns the pool that p is a view of, or p itself if it is not a view.
func (p *Pool) Base() *Pool {
	if p != nil && p.isView {
		return p.base
	}
	return p
}

func (p *Pool) view() *Pool {
	if p == nil {
		return &Pool{isView: true}
	}
	return &Pool{base: p.Base(), core: p.core, contexts: p.contexts, limit: p.limit, isView: true}
}

// WithLimit returns a view whose loops use at most that many threads.
func (p *Pool) WithLimit(threads int) *Pool {
	if threads < 0 {
		panic(fmt.Errorf("pthreadpool: the limit is %d threads: use 1 or more, or 0 for no further limit", threads))
	}
	view := p.view()
	if threads > 0 {
		view.limit = int32(min(threads, p.Threads()))
	}
	return view
}

// WithContext returns a view whose loops stop once ctx ends.
func (p *Pool) WithContext(ctx context.Context) *Pool {
	if ctx == nil {
		panic(ErrNilContext)
	}
	view := p.view()
	view.contexts = p.Contexts().With(ctx)
	return view
}

// ErrNilContext is the error for a nil ctx.
var ErrNilContext = errors.New("pthreadpool: ctx is nil; pass context.Background()")

// Contexts returns the contexts that WithContext gave the view, or nil if it has none.
func (p *Pool) Contexts() *sched.Contexts {
	if p == nil || p.contexts.Empty() {
		return nil
	}
	return &p.contexts
}

// WithoutCancel returns a view with p's limit and profiler labels, whose loops never stop.
func (p *Pool) WithoutCancel() *Pool {
	view := p.view()
	view.contexts = sched.Contexts{}
	labelled := p.Contexts().Labelled()
	if labelled != nil {
		view.contexts = view.Contexts().With(context.WithoutCancel(labelled))
	}
	return view
}
