package pool

import (
	"slices"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Every loop reaches the scheduler through Run or RunFunc. Packages pooltest and profile intercept
// loops here, to run them differently or to time them.

// An Interceptor receives each of a pool's loops in place of the scheduler, except loops without tiles.
// It either runs the tiles itself or calls the loop's Next.
type Interceptor interface {
	RunLoop(l Loop) (*fault.PanicError, error)
}

// Loop is a loop on its way to the scheduler.
type Loop struct {
	Pool *Pool
	Body sched.Body
	Job  sched.Job
	rest []Interceptor // the interceptors that have not seen the loop yet
}

// Next passes the loop on, to the next interceptor or the scheduler.
func (l Loop) Next() (*fault.PanicError, error) {
	if len(l.rest) == 0 || l.Job.Tiles == 0 {
		return sched.RunFunc(l.Pool.Scheduler(), l.Body, &l.Job)
	}
	first := l.rest[0]
	l.rest = l.rest[1:]
	return first.RunLoop(l)
}

// Run runs a loop on p, which may be nil.
func Run[B sched.Body, P sched.BodyPointer[B]](p *Pool, body *B, job *sched.Job) (*fault.PanicError, error) {
	interceptors := p.interceptors()
	if interceptors != nil {
		return Loop{p, *body, *job, *interceptors}.Next()
	}
	return sched.Run[B, P](p.Scheduler(), body, job)
}

// RunFunc is Run for a Body of a function type.
func (p *Pool) RunFunc(body sched.Body, job *sched.Job) (*fault.PanicError, error) {
	interceptors := p.interceptors()
	if interceptors != nil {
		return Loop{p, body, *job, *interceptors}.Next()
	}
	return sched.RunFunc(p.Scheduler(), body, job)
}

func (p *Pool) interceptors() *[]Interceptor {
	if p == nil || p.core == nil {
		return nil
	}
	return p.core.interceptors.Load()
}

// Intercept makes i the first interceptor of the pool and its views, until remove is called. It does
// nothing on a pool that has no scheduler.
func (p *Pool) Intercept(i Interceptor) (remove func()) {
	if p.Scheduler() == nil {
		return func() {}
	}
	p.core.changeInterceptors(func(list []Interceptor) []Interceptor { return slices.Insert(list, 0, i) })
	return func() {
		p.core.changeInterceptors(func(list []Interceptor) []Interceptor {
			return slices.DeleteFunc(list, func(other Interceptor) bool { return other == i })
		})
	}
}

func (c *core) changeInterceptors(change func([]Interceptor) []Interceptor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list []Interceptor
	old := c.interceptors.Load()
	if old != nil {
		list = slices.Clone(*old) // running loops still read the old list
	}
	list = change(list)
	if len(list) == 0 {
		c.interceptors.Store(nil)
	} else {
		c.interceptors.Store(&list)
	}
}

// Simulated returns a pool that reports the given number of threads but has no workers. The interceptor
// must run the tiles of every loop.
func Simulated(threads int, i Interceptor) *Pool {
	w := newWorkers(sched.Config{Threads: threads, Owner: new(marks.Owner)})
	p := &Pool{core: &core{workers: w, simulated: true}}
	p.Intercept(i)
	return p
}
