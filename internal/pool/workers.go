package pool

import (
	"errors"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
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
	cPool     *sharing.Pool     // nil on the Go engine
	lease     *lease.Lease      // set if the workers are cPool's threads
	group     *threads.Group    // set if the workers are goroutines, or threads from hooks
	executor  *sharing.Executor // set if cPool runs its loops on the threads of the group
	ending    sync.Mutex        // keeps a loan from beginning while another is ending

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

// OnGroup starts a pool whose workers are threads that the hooks create, or goroutines if there are no
// hooks. If native is true, it also creates a C pool that runs its loops on the same threads.
func OnGroup(config sched.Config, hooks threads.Hooks, setup threads.Setup, native bool) (*Pool, error) {
	config.Owner = new(marks.Owner)
	w := newWorkers(config)
	s := w.scheduler
	if native {
		w.executor = sharing.NewExecutor(s.Post)
		s.Source = executorSource{executor: w.executor}
	}
	serve := func(worker int) { s.Serve(worker, 0, sched.Forever) }
	var err error
	w.group, err = threads.StartGroup(s.Threads, hooks, setup, s.Owner, serve, s.Dismiss)
	if err != nil {
		return nil, err
	}
	if native {
		w.cPool, err = sharing.CreateOnExecutor(s.Threads, s.Owner, w.executor)
		if err != nil {
			return nil, errors.Join(err, w.close())
		}
	}
	return newPool(w), nil
}

// executorSource is the sched.Source of a pool with an executor. Its workers never leave Go, and they
// also run the C pool's tasks.
type executorSource struct {
	sched.Permanent
	executor *sharing.Executor
}

// Poll implements sched.Source.
func (e executorSource) Poll() { e.executor.Poll() }

// OnExecutor starts a pool whose workers are C threads that this module creates, with a C pool that
// runs its loops on them. Unlike goroutines that are locked to threads, C threads do not count towards
// Go's limit on threads.
func OnExecutor(config sched.Config, setup threads.Setup) (*Pool, error) {
	// Without this check, a lack of threads would be reported as the failure of a hook, though the
	// user gave none.
	if err := cthread.CheckRoom(config.Threads - 1); err != nil {
		return nil, err
	}
	return OnGroup(config, threads.Hooks{
		Create: func(_ int, run func()) (any, error) { return cthread.Start(run) },
		Join:   func(thread any) { thread.(*cthread.Thread).Join() },
	}, setup, true)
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
		if w.group != nil && w.cPool != nil && w.group.HeldBack() {
			// A C thread cannot enter Go until the packages are initialised, and waiting for it here
			// could hold up that initialisation. Close will have returned, so the error is dropped.
			go func() { _ = w.stop() }()
		} else {
			w.closeErr = w.stop()
		}
	})
	return w.closeErr
}

func (w *workers) stop() error {
	if w.lease != nil {
		return w.lease.Close()
	}
	if w.cPool != nil {
		w.cPool.Release() // waits for the C pool's tasks, so the group must still be running
	}
	if w.group != nil {
		return w.group.Stop()
	}
	return nil
}
