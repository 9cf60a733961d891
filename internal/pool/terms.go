package pool

import (
	"context"
	"iter"
)

// A handle for C code outlives the view that it was made from. This is what it must
// know to stand for that view, and to let go of the pool.

// Limit is that of WithLimit, or 0 for none.
func (p *Pool) Limit() int { return int(p.limit) }

// AllContexts yields those of WithContext, the latest first.
func (p *Pool) AllContexts() iter.Seq[context.Context] {
	return func(yield func(context.Context) bool) {
		for view := p; view.ctx != nil && yield(view.ctx); {
			if view = view.outer; view == nil {
				return
			}
		}
	}
}

// AfterClose calls f once p takes no more loans, or at once if it is closed or never
// had workers. F must not block.
func (p *Pool) AfterClose(f func()) {
	if p.Scheduler() == nil {
		f()
		return
	}
	w := p.core.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		f()
	} else {
		w.afterClose = append(w.afterClose, f)
	}
}
