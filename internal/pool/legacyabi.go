package pool

// These methods are for package legacyabi. Its handles outlive the views that they were made from,
// so it copies a view's limit. It must also learn when a pool closes, to stop keeping the pool alive.

// Limit returns the limit that WithLimit gave the view, or 0 if it has none.
func (p *Pool) Limit() int { return int(p.limit) }

// AfterClose calls f when p begins to close. If p is closed already, or never had workers, it calls f
// at once. The function runs with a lock held, so it must not block.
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
