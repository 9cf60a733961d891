package pool

import (
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/lease"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// workers are a scheduler and the threads that serve it. Nothing here points back to the Pool, so the
// garbage collector can free a Pool whose threads are still running.
type workers struct {
	scheduler *sched.Scheduler
	cPool     *sharing.Pool  // nil on the Go engine
	lease     *lease.Lease   // set if the workers are cPool's threads
	group     *threads.Group // set if the workers are goroutines, or threads from hooks

	mu         sync.Mutex // guards closed and afterClose, and orders new loans with closing
	closed     bool
	loans      bubble.WaitGroup
	afterClose []func()

	closingLater, closing sync.Once
	closeErr              error
}

func newWorkers(config sched.Config) *workers {
	return &workers{scheduler: sched.New(config)}
}

// OnGroup starts a pool whose workers are threads that the hooks create, or goroutines if there are no hooks.
func OnGroup(config sched.Config, hooks threads.Hooks, setup threads.Setup) (_ *Pool, err error) {
	config.Owner = new(marks.Owner)
	w := newWorkers(config)
	s := w.scheduler
	serve := func(worker int) { s.Serve(worker, 0, sched.Forever) }
	w.group, err = threads.StartGroup(s.Threads, hooks, setup, s.Owner, serve, s.Dismiss)
	if err != nil {
		return nil, err
	}
	return newPool(w), nil
}

// OnCPool starts a pool whose workers are the threads of cPool. If that fails, it releases cPool.
// Shared says that C code may use cPool at any time, and not only inside Lend.
func OnCPool(config sched.Config, cPool *sharing.Pool, setup threads.Setup, shared bool) (_ *Pool, err error) {
	config.Threads, config.Owner = cPool.Threads(), cPool.Owner()
	w := newWorkers(config)
	w.cPool = cPool
	if config.Threads > 1 {
		w.lease, err = lease.New(w.scheduler, cPool, setup, shared)
		if err != nil {
			return nil, err
		}
	}
	return newPool(w), nil
}

// Close ends the workers, and waits until they have ended. Where that wait could deadlock, it returns
// at once and they end in the background.
func (p *Pool) Close() (err error) {
	if err := p.checkOwned("closed"); err != nil {
		return err
	}
	if p.Scheduler() == nil {
		return nil
	}
	c, s := p.core, p.core.scheduler
	c.cleanup.Stop()
	s.RunSerially()
	if marks.Inside(marks.Kernel, s.Owner) {
		// A worker's tile may be waiting for something that the caller's own tile holds.
		c.closeLater()
		return nil
	}
	waited := marks.Wait(marks.Worker|marks.Loan|marks.Hook, s.Owner, func() { err = bubble.Call(c.close) })
	if !waited {
		c.closeLater()
	}
	return err
}

// closeLater refuses new loans at once, and leaves the rest of closing to another goroutine.
func (w *workers) closeLater() {
	w.closingLater.Do(func() {
		w.markClosed()
		if w.cPool != nil {
			w.cPool.ReleaseSoon()
		}
		bubble.Outside(func() { go func() { _ = w.close() }() }) // a later Close still gets the error
	})
}

func (w *workers) markClosed() {
	w.mu.Lock()
	afterClose := w.afterClose
	w.closed, w.afterClose = true, nil
	w.mu.Unlock()
	for _, f := range afterClose {
		f()
	}
}

// close waits for the loans in progress, and then stops the threads.
func (w *workers) close() error {
	w.closing.Do(func() {
		w.markClosed()
		w.loans.Wait()
		w.closeErr = w.stop()
	})
	return w.closeErr
}

func (w *workers) stop() error {
	switch {
	case w.lease != nil:
		return w.lease.Close()
	case w.cPool != nil:
		w.cPool.Release()
	case w.group != nil:
		return w.group.Stop()
	}
	return nil
}
