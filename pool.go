package pthreadpool

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Pool is a set of threads that run loops. All its methods are safe for
// concurrent use, and inside kernels unless they say otherwise.
//
// A nil *Pool and the zero Pool have one thread: they run every loop on the
// caller.
type Pool struct {
	scheduler *sched.Scheduler
	engine    Engine
	workers   *workers
	isDefault bool
	cleanup   runtime.Cleanup

	legacyTurn turnstile
	lendTurn   turnstile
	loans      atomic.Int32
	everLent   sync.Once
}

// New starts a pool, by default with GOMAXPROCS threads on the C library if
// that loads, and on goroutines if not.
//
// Close it when you are done. A pool that is dropped instead is closed after
// some garbage collection, unless it was ever lent.
func New(options ...Option) (*Pool, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	return config.start()
}

func newPool(s *sched.Scheduler, engine Engine, source threads.Source) *Pool {
	p := &Pool{scheduler: s, engine: engine, workers: &workers{source: source}}
	p.cleanup = runtime.AddCleanup(p, (*workers).closeLater, p.workers)
	return p
}

// Default returns a pool that the whole program shares. It is made on first
// use, with New's defaults, and refuses Close and SetActiveThreads.
//
// If New fails, say for a wrong PTHREADPOOL_LIBRARY, Default logs why and uses
// [EngineGo]. Call New yourself to handle that error.
func Default() *Pool { return defaultPool() }

var defaultPool = sync.OnceValue(func() *Pool {
	p, err := New()
	if err != nil {
		log.Printf("%v; the default pool runs on goroutines", err)
		p, _ = New(WithEngine(EngineGo)) // starting goroutines cannot fail
	}
	p.isDefault = true
	return p
})

// schedulerOrNil is nil for a pool that only ever runs serially.
func (p *Pool) schedulerOrNil() *sched.Scheduler {
	if p == nil {
		return nil
	}
	return p.scheduler
}

// Threads counts the workers and the caller. It never changes, so it can size
// scratch space.
func (p *Pool) Threads() int {
	if p.schedulerOrNil() == nil {
		return 1
	}
	return p.scheduler.Threads()
}

// Engine is [EngineNative] or [EngineGo], whichever runs.
func (p *Pool) Engine() Engine {
	if p.schedulerOrNil() == nil {
		return EngineGo
	}
	return p.engine
}

// ActiveThreads is the limit that [Pool.SetActiveThreads] set, at first Threads.
func (p *Pool) ActiveThreads() int {
	if p.schedulerOrNil() == nil {
		return 1
	}
	return p.scheduler.Limit()
}

// SetActiveThreads confines Go loops that start later to the caller and the
// first n-1 workers; 0 lifts the limit. The other workers sleep. No thread is
// created or ended, and loops that C code runs on a lent pool are not limited.
func (p *Pool) SetActiveThreads(n int) error {
	if p != nil && p.isDefault {
		return errors.New("pthreadpool: the default pool is shared and cannot be limited; use New for one of your own")
	}
	if n < 0 || n > p.Threads() {
		return fmt.Errorf("pthreadpool: the active thread count is %d: use 1 to %d, or 0 for all", n, p.Threads())
	}
	if s := p.schedulerOrNil(); s != nil {
		s.SetLimit(cmp.Or(n, p.Threads()))
	}
	return nil
}

// Section runs body and keeps the workers awake meanwhile, so that the loops in
// it start at once, whatever [WithSpin] and [YieldWorkers] say and whatever
// serial work lies between them. Workers still sleep after about 10 ms with no
// loop, and of all pools together at most GOMAXPROCS-1 stay awake. Each loop
// remains a barrier.
//
// Sections may nest and overlap. One allocates nothing, costs two atomic
// additions, and ends however body does.
func (p *Pool) Section(body func()) {
	if body == nil {
		panic(errors.New("pthreadpool: body is nil"))
	}
	if s := p.schedulerOrNil(); s != nil {
		s.Section(body)
		runtime.KeepAlive(p)
	} else {
		body()
	}
}
