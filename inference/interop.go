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

// interOpPool is workers that sleep until some run has more operators ready than
// its caller can take. They never spin, which would take CPUs from the intra-op
// pool. Operators are not kernels, so they may use Lend and take Legacy turns.
type interOpPool struct {
	group *threads.Group

	mu       sync.Mutex
	wake     sync.Cond
	requests list.List // of *request, served in rotation
	closed   bool
}

// request is a run's entry in the queue. The pool's mutex guards it.
type request struct {
	run     *parallelRun
	workers int           // how many more it could use
	element *list.Element // nil while that is 0
}

func startInterOpPool(size int, hooks threads.Hooks, owner *marks.Owner) (p *interOpPool, err error) {
	p = &interOpPool{}
	p.wake.L = &p.mu
	p.group, err = threads.StartGroup(size, hooks, threads.Setup{}, owner, p.serve, p.dismiss)
	return p, err
}

func (p *interOpPool) serve(int) {
	clearLabels() // those of whoever made the pool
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
	if r.workers--; r.workers == 0 {
		p.remove(r)
	} else {
		p.requests.MoveToBack(r.element)
	}
	return r.run
}

// ask adds workers to a request. None may come: a run's caller can do it all.
func (p *interOpPool) ask(r *request, workers int) {
	if workers <= 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.workers += workers; r.element == nil {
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

// closeLater is a cleanup, which must not block.
func (p *interOpPool) closeLater() {
	go func() { _ = p.close() }() // nobody is left to tell
}
