package inference

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/shape"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Mode says whether a session's operators may overlap.
type Mode int

const (
	// Sequential runs one operator at a time, on the caller. It is the default,
	// and the faster mode unless a graph has branches of small operators.
	Sequential Mode = iota
	// Parallel also runs independent operators on the inter-op pool.
	Parallel
)

func (m Mode) check() error {
	if m != Sequential && m != Parallel {
		return fmt.Errorf("inference: the mode is %d: use Sequential or Parallel", int(m))
	}
	return nil
}

// Options describe the pools of a session or an environment. The zero value is
// sequential, with an intra-op thread for each usable CPU.
//
// A thread count includes the caller: n makes n-1 workers, 1 makes none, and 0
// is PTHREADPOOL_THREADS if that is set, and otherwise GOMAXPROCS.
type Options struct {
	// IntraOpThreads is the size of the pool for loops.
	IntraOpThreads int
	// InterOpThreads is how many operators of one run may overlap. Sequential
	// mode makes no such pool, whatever this says.
	InterOpThreads int
	Mode           Mode
	// Hooks, if set, create and join the threads of both pools. The intra-op pool's threads are created
	// first. Each pool numbers its workers from 1.
	Hooks pthreadpool.ThreadHooks
	// IntraOp has any further options for the intra-op pool, such as its spin time and affinity. They
	// are applied last, so they override the fields above.
	IntraOp []pthreadpool.Option
}

// Environment is a set of global pools that any number of sessions share. Close it when you are done.
// If it and all its sessions are dropped instead, it is closed after some garbage collection, under the
// same conditions as a pool: see [pthreadpool.New].
type Environment struct {
	intraOp *pthreadpool.Pool
	interOp *interOpPool // nil in Sequential mode

	owner   *marks.Owner // intraOp's, which the inter-op pool shares, so that one marks.Wait covers both
	cleanup runtime.Cleanup

	mu     sync.RWMutex // a run either starts before closed is set, or sees that it is
	closed atomic.Bool
	runs   bubble.WaitGroup

	operatorEvents atomic.Uint64 // counts the beginnings and ends of operators

	closingLater, closing sync.Once
	closeErr              error
}

// NewEnvironment starts global pools: an intra-op pool, and with Parallel mode an inter-op pool too.
// The sessions of an environment that has both may use either mode. Starting each pool costs about as
// much as [pthreadpool.New].
func NewEnvironment(options Options) (*Environment, error) {
	if err := options.Mode.check(); err != nil {
		return nil, err
	}
	interOpThreads, err := shape.PoolSize(options.InterOpThreads)
	if err != nil && (options.InterOpThreads != 0 || options.Mode == Parallel) {
		return nil, fmt.Errorf("inference: InterOpThreads: %w", err)
	}
	// A count of 0 is left for New to check, since the options in IntraOp may set another count.
	_, err = shape.PoolSize(options.IntraOpThreads)
	if err != nil && options.IntraOpThreads != 0 {
		return nil, fmt.Errorf("inference: IntraOpThreads: %w", err)
	}
	env := &Environment{}
	env.intraOp, err = pthreadpool.New(slices.Concat([]pthreadpool.Option{
		pthreadpool.WithThreads(options.IntraOpThreads), pthreadpool.WithThreadHooks(options.Hooks),
	}, options.IntraOp)...)
	if err != nil {
		return nil, fmt.Errorf("inference: the intra-op pool: %w", err)
	}
	env.owner = (*pool.Pool)(env.intraOp).Scheduler().Owner
	if options.Mode == Parallel {
		bubble.Outside(func() { env.interOp, err = startInterOpPool(interOpThreads, threads.Hooks(options.Hooks), env.owner) })
		if err != nil {
			return nil, errors.Join(fmt.Errorf("inference: the inter-op pool: %w", err), env.intraOp.Close())
		}
		env.cleanup = runtime.AddCleanup(env, (*interOpPool).closeLater, env.interOp)
	}
	return env, nil
}

// NewSession makes a session on the environment's pools, and starts no thread. It fails if the
// environment is closed or lacks a pool that the mode needs, or if the operators do not form a graph
// without cycles.
func (e *Environment) NewSession(mode Mode, operators []Operator) (*Session, error) {
	if err := mode.check(); err != nil {
		return nil, err
	}
	switch {
	case e == nil || e.intraOp == nil:
		return nil, errors.New("inference: there are no global pools; make the environment with NewEnvironment")
	case e.closed.Load():
		return nil, errors.New("inference: there are no global pools: the environment is closed")
	case mode == Parallel && e.interOp == nil:
		return nil, errors.New("inference: there is no global inter-op pool; make the environment with Parallel mode")
	}
	graph, err := newGraph(operators)
	if err != nil {
		return nil, err
	}
	return &Session{graph: graph, mode: mode, env: e}, nil
}

// IntraOp returns the pool that operators are given. Use it to read Stats, or to run loops on the same
// threads outside a run. Do not close it: [Environment.Close] does. The call is cheap, and returns nil
// if e is nil.
func (e *Environment) IntraOp() *pthreadpool.Pool {
	if e == nil {
		return nil
	}
	return e.intraOp
}

// beginRun registers a run, so that Close waits until Done is called on the result. It returns nil if
// the environment is closed, unless one of its operators is starting the run: such a run is part of a
// run that Close is already waiting for.
func (e *Environment) beginRun() bubble.Work {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.closed.Load() && !marks.Inside(marks.Operator, e.owner) {
		return nil
	}
	return e.runs.Add()
}
