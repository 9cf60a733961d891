package pool

// These methods are for package legacyabi. Its handles outlive the views that they were made from,
// so it copies a view's limit. It must also learn when a pool closes, to stop keeping the pool alive.

// Limit returns the limit that WithLimit gave the view, or 0 if it has none.
func (p *Pool) Limit() int { return int(p.limit) }

// AfterClose arranges for f to be called when p begins to close. It reports false, and never calls f,
// if p is closed already or never had workers.
func (p *Pool) AfterClose(f func()) bool {
	if p.Scheduler() == nil {
		return false
	}
	w := p.core.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.afterClose = append(w.afterClose, f)
	}
	return !w.closed
}
