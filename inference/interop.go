package inference

import (
	"container/list"
	"context"
	"runtime/pprof"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// interOpPool is a set of workers that sleep until some run has more operators ready than its caller
// can take. They never spin, since that would take CPUs from the intra-op pool. They do not run
// operators as kernels, so an operator may call Lend and wait for the turn of a Legacy loop.
type interOpPool struct {
	group *threads.Group

	mu       sync.Mutex
	wake     sync.Cond
	requests list.List // of *request, served in rotation
	closed   bool
}

// request is a run's entry in the queue of runs that want workers. The pool's mutex guards it.
type request struct {
	run     *parallelRun
	workers int           // how many more workers the run could use
	element *list.Element // its position in requests; nil while it is not queued
}

func startInterOpPool(size int, hooks threads.Hooks, owner *marks.Owner) (p *interOpPool, err error) {
	p = &interOpPool{}
	p.wake.L = &p.mu
	p.group, err = threads.StartGroup(size, hooks, threads.Setup{}, owner, p.serve, p.dismiss)
	return p, err
}

func (p *interOpPool) serve(int) {
	clearLabels() // the worker has inherited the profiler labels of the goroutine that made the pool
	// If an operator calls runtime.Goexit, the worker starts over.
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(func() {
			for run := p.nextRequest(); run != nil; run = p.nextRequest() {
				pprof.SetGoroutineLabels(run.ctx)
				run.runReady()
				clearLabels()
			}
		})
	}
}

func clearLabels() { pprof.SetGoroutineLabels(context.Background()) }

// nextRequest waits until a run wants a worker, and returns that run. It returns nil once the pool is
// closed.
func (p *interOpPool) nextRequest() *parallelRun {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.requests.Len() == 0 && !p.closed {
		p.wake.Wait()
	}
	if p.closed {
		return nil
	}
	r := p.requests.Front().Value.(*request)
	r.workers--
	if r.workers == 0 {
		p.remove(r)
	} else {
		p.requests.MoveToBack(r.element)
	}
	return r.run
}

// ask requests that many more workers for a run. The run does not depend on their coming, since its
// caller can run every operator itself.
func (p *interOpPool) ask(r *request, workers int) {
	if workers <= 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r.workers += workers
	if r.element == nil {
		r.element = p.requests.PushBack(r)
	}
	for range workers {
		p.wake.Signal()
	}
}

// withdraw drops the request of a run that has ended.
func (p *interOpPool) withdraw(r *request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.element != nil {
		p.remove(r)
	}
}

func (p *interOpPool) remove(r *request) {
	p.requests.Remove(r.element)
	r.element = nil
}

func (p *interOpPool) dismiss() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.wake.Broadcast()
}

func (p *interOpPool) close() error {
	if p == nil {
		return nil
	}
	return bubble.Call(p.group.Stop)
}

// closeLater closes the pool on another goroutine. It is the cleanup of a dropped Environment, so it
// must not block, and has nobody to give an error to.
func (p *interOpPool) closeLater() {
	go func() { _ = p.close() }()
}
