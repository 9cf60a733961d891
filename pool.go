package pthreadpool

import (
	"errors"
	"log"
	"runtime"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/policy"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Pool is a set of threads that run loops. All its methods are safe for
// concurrent use, and inside kernels unless they say otherwise.
//
// A nil *Pool and the zero Pool have one thread: they run every loop on the
// caller.
type Pool pool.Pool

func (p *Pool) inner() *pool.Pool { return (*pool.Pool)(p) }

// scheduler is nil for a pool that only ever runs serially.
func (p *Pool) scheduler() *sched.Scheduler { return p.inner().Scheduler() }

// New starts a pool, by default with GOMAXPROCS threads on the C library if
// that loads, and on goroutines if not.
//
// Close it when you are done. A pool that is dropped instead is closed after
// some garbage collection, unless it was ever lent to C. A pool costs a thread or a
// goroutine for each worker.
func New(options ...Option) (*Pool, error) {
	config, err := configure(options)
	if err != nil {
		return nil, err
	}
	p, err := config.start()
	return (*Pool)(p), err
}

// Default returns a pool that the whole program shares. It is made on first
// use, with New's defaults, and refuses Close and SetActiveThreads. If GOMAXPROCS is lower then than
// it was at start-up, the pool is sized by the higher value, and its loops follow the present one.
//
// If New fails, say for a wrong PTHREADPOOL_LIBRARY, Default logs why and uses
// [EngineGo]. It likewise logs a bad PTHREADPOOL_THREADS, and uses GOMAXPROCS. Call New
// yourself to handle those errors. Later calls of Default cost almost nothing.
func Default() *Pool { return defaultPool() }

var startingGOMAXPROCS = runtime.GOMAXPROCS(0)

var defaultPool = sync.OnceValue(func() *Pool {
	threads, err := shape.PoolSize(0)
	if err != nil {
		log.Printf("%v; the default pool follows GOMAXPROCS", err)
	}
	c := &config{threads: threads, followsGOMAXPROCS: shape.FollowsGOMAXPROCS(0), spin: policy.DefaultSpin}
	if c.followsGOMAXPROCS {
		// The first use may come while GOMAXPROCS is lowered for a moment, as in testing.AllocsPerRun.
		c.threads = max(threads, min(startingGOMAXPROCS, shape.MaxThreads))
	}
	p, err := c.start()
	if err != nil {
		log.Printf("%v; the default pool runs on goroutines", err)
		c.engine = EngineGo
		p, _ = c.start() // starting goroutines cannot fail
	}
	p.MakeDefault()
	return (*Pool)(p)
})

// Close ends the workers, each after the tiles that it has claimed. Loops that are running finish
// on their callers, and later loops run on their callers too. Close waits for any [Pool.Lend] to
// end, and the end of every worker happens before it returns.
//
// Where that wait could never end, Close returns at once and finishes in the background. That is
// so inside this pool's own kernel, Lend, thread hook or callback. It is also so if one of those
// is waiting for the goroutine that calls Close. While the pool is lent, any call on a thread
// that C created counts as inside that Lend.
//
// Close may be called again. It fails for [Default]'s pool and for a view, and reports
// hooks and callbacks that panicked.
func (p *Pool) Close() error { return p.inner().Close() }

// Threads counts the workers and the caller. It never changes, so it can size
// scratch space. Like the other getters, it takes no lock.
func (p *Pool) Threads() int { return p.inner().Threads() }

// Engine is [EngineNative] or [EngineGo], whichever runs.
func (p *Pool) Engine() Engine {
	if p.inner().Native() {
		return EngineNative
	}
	return EngineGo
}

// ActiveThreads is the limit that [Pool.SetActiveThreads] set, at first Threads.
func (p *Pool) ActiveThreads() int { return p.inner().ActiveThreads() }

// SetActiveThreads confines Go loops that start later to the caller and the
// first n-1 workers; 0 lifts the limit. The other workers sleep. No thread is
// created or ended, and loops that C code runs on a lent pool are not limited.
func (p *Pool) SetActiveThreads(n int) error { return p.inner().SetActiveThreads(n) }

// Section wakes the workers, and keeps them awake while body runs. So the loops in body have
// their help at once, whatever [WithSpin] and [YieldWorkers] say and whatever serial work lies
// between the loops. Each loop still returns only when all its tiles have ended.
//
// Workers do sleep if body runs no loop for a while, today 10 ms, or if the rest of the program needs
// their processors. Of all pools together, at most GOMAXPROCS-1 workers stay awake.
//
// Sections may nest and overlap. A section allocates nothing, and ends even if body panics.
func (p *Pool) Section(body func()) {
	if body == nil {
		panic(errors.New("pthreadpool: body is nil"))
	}
	p.inner().Section(body)
	runtime.KeepAlive(p)
}
