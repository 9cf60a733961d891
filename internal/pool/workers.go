package pool

import (
	"errors"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/lease"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// workers are a scheduler and the threads that serve it. Nothing here leads back to
// the Pool, which can thus be collected.
type workers struct {
	scheduler *sched.Scheduler
	cPool     *clib.Pool     // nil on the Go engine
	lease     *lease.Lease   // if the workers are cPool's threads
	group     *threads.Group // if they are goroutines or a host's threads
	executor  *clib.Executor // if cPool runs on the group
	ending    sync.Mutex     // no loan begins while another ends

	mu         sync.Mutex
	closed     bool
	loans      bubble.WaitGroup
	afterClose []func()

	closingLater, closing sync.Once
	closeErr              error
}

func newWorkers(config sched.Config) *workers {
	return &workers{scheduler: sched.New(config)}
}

// OnGroup starts a pool on threads from hooks, or on goroutines if those are zero.
// With native, a C pool runs its loops on the same threads.
func OnGroup(config sched.Config, hooks threads.Hooks, setup threads.Setup, native bool) (_ *Pool, err error) {
	config.Owner = new(marks.Owner)
	w := newWorkers(config)
	s := w.scheduler
	if native {
		w.executor = clib.NewExecutor(s.Post)
		s.Source = executorSource{executor: w.executor}
	}
	serve := func(worker int) { s.Serve(worker, 0, sched.Forever) }
	if w.group, err = threads.StartGroup(s.Threads, hooks, setup, s.Owner, serve, s.Dismiss); err != nil {
		return nil, err
	}
	if native {
		if w.cPool, err = clib.CreateOnExecutor(s.Threads, s.Owner, w.executor); err != nil {
			return nil, errors.Join(err, w.close())
		}
	}
	return newPool(w), nil
}

// executorSource is the source of workers that stay, and also run a C pool's tasks.
type executorSource struct {
	sched.Permanent
	executor *clib.Executor
}

// Poll implements sched.Source.
func (e executorSource) Poll() { e.executor.Poll() }

// OnExecutor is OnGroup with native, on C threads of its own. Unlike locked goroutines,
// those do not count towards Go's limit on threads.
func OnExecutor(config sched.Config, setup threads.Setup) (*Pool, error) {
	if err := clib.TryThreads(config.Threads - 1); err != nil { // or the error would blame a hook
		return nil, err
	}
	return OnGroup(config, threads.Hooks{
		Create: func(_ int, run func()) (any, error) { return clib.StartThread(run) },
		Join:   func(thread any) { thread.(*clib.Thread).Join() },
	}, setup, true)
}

// OnCPool starts a pool on the threads of cPool, which it releases if it fails. A
// shared one is one that C code may use at any time.
func OnCPool(config sched.Config, cPool *clib.Pool, setup threads.Setup, shared bool) (_ *Pool, err error) {
	config.Threads, config.Owner = cPool.Threads(), cPool.Owner()
	w := newWorkers(config)
	if w.cPool = cPool; config.Threads > 1 {
		if w.lease, err = lease.New(w.scheduler, cPool, setup, shared); err != nil {
			return nil, err
		}
	}
	return newPool(w), nil
}

// Close ends the workers, and waits for that unless it would wait for itself.
func (p *Pool) Close() (err error) {
	if err := p.checkOwned("closed"); err != nil || p.Scheduler() == nil {
		return err
	}
	c, s := p.core, p.core.scheduler
	c.cleanup.Stop()
	s.RunSerially()
	// A worker's tile may need something that the caller's own tile holds.
	insideLoop := marks.Inside(marks.Kernel, s.Owner)
	if insideLoop || !marks.Wait(marks.Worker|marks.Loan|marks.Hook, s.Owner, func() { err = bubble.Call(c.close) }) {
		c.closeLater()
	}
	return err
}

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
	defer w.mu.Unlock()
	w.closed = true
	for _, f := range w.afterClose {
		f()
	}
	w.afterClose = nil
}

func (w *workers) close() error {
	w.closing.Do(func() {
		w.markClosed()
		w.loans.Wait()
		if w.group != nil && w.cPool != nil && w.group.HeldBack() {
			go func() { _ = w.stop() }() // nobody is left to tell
		} else {
			w.closeErr = w.stop()
		}
	})
	return w.closeErr
}

func (w *workers) stop() error {
	if w.cPool != nil {
		defer clib.RetireThreads(w.scheduler.Threads - 1)
	}
	if w.lease != nil {
		return w.lease.Close()
	}
	if w.cPool != nil {
		w.cPool.Release() // waits for the tasks that it posted, so the group must outlast it
	}
	if w.group != nil {
		return w.group.Stop()
	}
	return nil
}
