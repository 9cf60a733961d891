package pool

import (
	"slices"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Every loop reaches the scheduler through Run or RunFunc. Packages pooltest and profile step in here.

// Body is a loop's Body that can also say what it is.
type Body interface {
	sched.Body
	// Describe is given the number of tiles.
	Describe(tiles int) Description
}

// Description tells loops apart in a report.
type Description struct {
	Kernel uintptr // the address of its code
	InC    bool
	Form   string                    // such as "Compute2D"
	Axes   [shape.MaxRank]shape.Axis // a Range of 0 ends the list
}

// Interceptor is given every loop of a pool that has tiles.
type Interceptor interface {
	RunLoop(l Loop) (*fault.PanicError, error)
}

// Loop is a loop on its way to the scheduler.
type Loop struct {
	Pool *Pool
	Body Body
	Job  sched.Job
	rest []Interceptor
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
func Run[B Body, P sched.BodyPointer[B]](p *Pool, body *B, job *sched.Job) (*fault.PanicError, error) {
	interceptors := p.interceptors()
	if interceptors != nil {
		return Loop{p, *body, *job, *interceptors}.Next()
	}
	return sched.Run[B, P](p.Scheduler(), body, job)
}

// RunFunc is Run for a Body of a function type.
func (p *Pool) RunFunc(body Body, job *sched.Job) (*fault.PanicError, error) {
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

// Intercept puts i before the other interceptors of the pool and its views, until remove is
// called. A pool that has no scheduler takes none.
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
	if old := c.interceptors.Load(); old != nil {
		list = slices.Clone(*old) // running loops still read the old one
	}
	list = change(list)
	if len(list) == 0 {
		c.interceptors.Store(nil)
	} else {
		c.interceptors.Store(&list)
	}
}

// Simulated returns a pool that reports the given number of threads but has no workers. Its
// interceptor plays their part.
func Simulated(threads int, i Interceptor) *Pool {
	w := newWorkers(sched.Config{Threads: threads, Owner: new(marks.Owner)})
	p := &Pool{core: &core{workers: w, simulated: true}}
	p.Intercept(i)
	return p
}
