package pthreadpool

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/osthread"
	"github.com/pthreadpool/pthreadpool/internal/policy"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Option is a setting for [New] or [Wrap], which report a bad one. Of two that
// set the same thing, the later wins. A nil Option does nothing.
type Option func(*config) error

type config struct {
	threads           int
	followsGOMAXPROCS bool
	engine            Engine
	spin              time.Duration
	flags             sched.Flags
	hooks             threads.Hooks
	setup             threads.Setup
	firstCPU          int // the number of the first CPU in the user's notation for affinity: 0 or 1
}

func configure(options []Option) (c *config, err error) {
	c = &config{spin: policy.DefaultSpin}
	for _, option := range options {
		if option == nil {
			continue
		}
		if err := option(c); err != nil {
			return nil, err
		}
	}
	c.followsGOMAXPROCS = shape.FollowsGOMAXPROCS(c.threads)
	c.threads, err = shape.PoolSize(c.threads)
	if err != nil {
		return nil, err
	}
	if c.setup.CPUs != nil {
		if err := osthread.CheckAffinity(c.setup.CPUs, c.threads-1, c.firstCPU); err != nil {
			return nil, err
		}
	}
	return c, c.hooks.Check()
}

// WithThreads sets how many threads run a loop, at most 4096. The caller is one
// of them, so n makes n-1 workers. The default, 0, is PTHREADPOOL_THREADS if that
// is set, and otherwise GOMAXPROCS. In that last case loops also follow GOMAXPROCS
// if it falls later, though [Pool.Threads] stays the same.
func WithThreads(n int) Option {
	return func(c *config) error {
		c.threads = n
		return nil
	}
}

// WithEngine chooses the engine. The default is [EngineAuto]. Loops cost the same on
// both, but a goroutine wakes sooner than a C thread.
func WithEngine(e Engine) Option {
	return func(c *config) error {
		if e < EngineAuto || e > EngineGo {
			return fmt.Errorf("pthreadpool: the engine is %v: use EngineAuto, EngineNative or EngineGo", e)
		}
		c.engine = e
		return nil
	}
}

// WithSpin sets how long an idle worker waits for the next loop before it sleeps. The default is
// 100 µs today. With 0 a worker sleeps at once, and must be woken for each loop outside a
// [Pool.Section]. A caller waits as long for the last tiles of its loop before it sleeps.
//
// Workers sleep sooner if the rest of the program needs their processors. Of all pools together, at
// most GOMAXPROCS-1 workers spin.
func WithSpin(d time.Duration) Option {
	return func(c *config) error {
		if d < 0 {
			return fmt.Errorf("pthreadpool: the spin is %v, but must not be negative; 0 sleeps at once", d)
		}
		c.spin = d
		return nil
	}
}

// WithDenormalsDisabled adds [DisableDenormals] to every Go loop of the pool.
func WithDenormalsDisabled() Option {
	return func(c *config) error {
		c.flags |= sched.DisableDenormals
		return nil
	}
}

// ThreadHooks let a host program supply a pool's threads. Set both or neither.
type ThreadHooks struct {
	// Create starts a thread that calls run once, and returns without waiting
	// for it. It returns any value by which Join will know the thread.
	// New calls it for workers 1 to Threads()-1, in order. If it fails
	// or panics, New joins the threads that it has and returns the cause.
	Create func(worker int, run func()) (thread any, err error)
	// Join waits until a thread has returned from run. Close calls it once for each
	// value that Create returned, in the same order.
	Join func(thread any)
}

// WithThreadHooks runs kernels only on threads from h, and on the caller. It adds
// nothing to the cost of a loop.
//
// Such a pool runs [EngineGo], and so cannot be lent. C code shares its threads by a handle from package
// cpthreadpool/legacyabi.
func WithThreadHooks(h ThreadHooks) Option {
	return func(c *config) error {
		c.hooks = threads.Hooks(h)
		return nil
	}
}

// WithThreadCallbacks calls start on each worker's thread before its first tile,
// and exit there after its last. Either may be nil. Workers count from 1 and
// stay locked to their threads in between.
//
// Every start happens before [New] returns, and every exit before [Pool.Close] returns. If a
// callback panics, New or Close returns that as an error. A callback must not call
// [runtime.Goexit].
//
// During package initialisation, threads that C created cannot run Go yet. So New then does not
// wait for the start of a native worker, or of one from [WithThreadHooks]. That start comes later,
// or never if the pool is closed first.
//
// On [EngineGo], each worker then costs a thread, and is slower to wake.
func WithThreadCallbacks(start, exit func(worker int)) Option {
	return func(c *config) error {
		c.setup.OnStart, c.setup.OnExit = start, exit
		return nil
	}
}

// WithThreadName names the workers' threads name-1, name-2 and so on, as top -H
// and debuggers show them. The name is cut so that each fits Linux's 15 bytes.
// Other systems ignore it. It costs what [WithThreadCallbacks] does.
func WithThreadName(name string) Option {
	return func(c *config) error {
		if strings.ContainsAny(name, "\x00\n") {
			return errors.New("pthreadpool: the thread name must not hold a NUL or a newline")
		}
		c.setup.Name = name
		return nil
	}
}

// WithAffinity pins worker w to the CPUs in sets[w-1], counted from 0 as in
// taskset. It needs Linux, exactly Threads()-1 sets, and only CPUs that the
// process may use. The caller is never pinned. A process that a kernel starts
// inherits its worker's set. It costs what [WithThreadCallbacks] does.
func WithAffinity(sets ...[]int) Option {
	copied := make([][]int, len(sets))
	for n, set := range sets {
		copied[n] = slices.Clone(set)
	}
	return func(c *config) error {
		c.setup.CPUs, c.firstCPU = copied, 0
		return nil
	}
}

// WithAffinityString is [WithAffinity] in ONNX Runtime's notation, where CPUs
// count from 1. Semicolons separate the workers, and commas separate each worker's CPUs or
// ranges: "1,2;3-4" pins worker 1 to the first two CPUs and worker 2 to the next two.
func WithAffinityString(affinity string) Option {
	return func(c *config) (err error) {
		c.setup.CPUs, err = osthread.ParseAffinity(affinity)
		c.firstCPU = 1
		return err
	}
}
