// Package pool is a pool's life apart from its loops' shapes: where its workers come
// from, its views, turns and loans, and its end. The root package documents all that.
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

// Pool is a pool or a view of one. Nil and the zero value have no workers.
type Pool struct {
	base     *Pool // what this is a view of, never a view itself; nil for a view of nil
	core     *core
	contexts sched.Contexts
	turn     turnLock
	limit    int32 // 0 for none
	isView   bool
	identity marks.Owner // of the turn
}

// core is what a pool with workers shares with its views. Once it is unreachable,
// its cleanup closes the workers.
type core struct {
	*workers
	isDefault bool
	cleanup   runtime.Cleanup
	everLent  sync.Once

	interceptors atomic.Pointer[[]Interceptor] // nil for none; it changes under mu
	simulated    bool
}

func newPool(w *workers) *Pool {
	c := &core{workers: w}
	c.cleanup = runtime.AddCleanup(c, (*workers).closeLater, w)
	return &Pool{core: c}
}

// MakeDefault makes a new pool refuse Close and SetActiveThreads.
func (p *Pool) MakeDefault() { p.core.isDefault = true }

// Scheduler is nil for a pool that only ever runs serially.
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
	if s := p.Scheduler(); s != nil {
		return p.limited(s.Threads)
	}
	return 1
}

// ActiveThreads is what SetActiveThreads set.
func (p *Pool) ActiveThreads() int {
	if s := p.Scheduler(); s != nil {
		return p.limited(s.Limit())
	}
	return 1
}

func (p *Pool) limited(threads int) int { return min(threads, cmp.Or(int(p.limit), threads)) }

// SetActiveThreads limits later loops.
func (p *Pool) SetActiveThreads(n int) error {
	if err := p.checkOwned("limited"); err != nil {
		return err
	}
	if n < 0 || n > p.Threads() {
		return fmt.Errorf("pthreadpool: the active thread count is %d: use 1 to %d, or 0 for all", n, p.Threads())
	}
	if s := p.Scheduler(); s != nil {
		s.SetLimit(cmp.Or(n, p.Threads()))
	}
	return nil
}

func (p *Pool) checkOwned(changed string) error {
	switch {
	case p != nil && p.isView:
		return fmt.Errorf("pthreadpool: a view shares its pool's workers and cannot be %s; call that on the pool", changed)
	case p.Scheduler() != nil && p.core.isDefault:
		return fmt.Errorf("pthreadpool: the default pool is shared and cannot be %s; use New for one of your own", changed)
	}
	return nil
}

func (p *Pool) insideOwnKernel() bool {
	s := p.Scheduler()
	return s != nil && marks.Inside(marks.Kernel|marks.Hook, s.Owner)
}

// Base is the pool that p is a view of, or else p.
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

// Contexts are those of WithContext. The result is nil if there are none.
func (p *Pool) Contexts() *sched.Contexts {
	if p == nil || p.contexts.Empty() {
		return nil
	}
	return &p.contexts
}
