package pool

// A handle for C code outlives the view that it was made from. This is what it must
// know to stand for that view, and to let go of the pool.

// Limit is that of WithLimit, or 0 for none.
func (p *Pool) Limit() int { return int(p.limit) }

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
