package inference

import (
	"slices"
	"sync"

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
	requests []*parallelRun // an entry for each operator that waits for a thread
	closed   bool
}

func startInterOpPool(size int, hooks threads.Hooks, owner *marks.Owner) (p *interOpPool, err error) {
	p = &interOpPool{}
	p.wake.L = &p.mu
	p.group, err = threads.StartGroup(size, hooks, threads.Setup{}, owner, p.serve, p.dismiss)
	return p, err
}

func (p *interOpPool) serve(int) {
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(func() {
			for run := p.nextRequest(); run != nil; run = p.nextRequest() {
				run.runReady()
			}
		})
	}
}

func (p *interOpPool) nextRequest() *parallelRun {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.requests) == 0 && !p.closed {
		p.wake.Wait()
	}
	if p.closed {
		return nil
	}
	run := p.requests[0]
	p.requests[0], p.requests = nil, p.requests[1:]
	return run
}

// request asks for count workers. None may come: a run's caller can do it all.
func (p *interOpPool) request(run *parallelRun, count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for range count {
		p.requests = append(p.requests, run)
		p.wake.Signal()
	}
}

// withdraw drops the requests of a run that has ended.
func (p *interOpPool) withdraw(run *parallelRun) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = slices.DeleteFunc(p.requests, func(r *parallelRun) bool { return r == run })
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
	return p.group.Stop()
}
