package inference

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/marks"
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
// is GOMAXPROCS.
type Options struct {
	// IntraOpThreads is the size of the pool for loops.
	IntraOpThreads int
	// InterOpThreads is how many operators of one run may overlap. Sequential
	// mode makes no such pool, whatever this says.
	InterOpThreads int
	Mode           Mode
	// Hooks, if set, create and join the threads of both pools, the intra-op
	// pool's first. Each pool numbers its workers from 1.
	Hooks pthreadpool.ThreadHooks
	// IntraOp has any further settings of the intra-op pool, such as its spin
	// and affinity. They come last, so they override the fields above.
	IntraOp []pthreadpool.Option
}

// Environment is a set of global pools that any number of sessions share. Its
// threads last until Close.
type Environment struct {
	intraOp *pthreadpool.Pool
	interOp *interOpPool // nil in Sequential mode

	owner     marks.Owner
	closed    atomic.Bool
	closeOnce sync.Once
	closeErr  error
}

// NewEnvironment starts global pools. With Parallel mode it starts an inter-op
// pool too, and its sessions may then use either mode.
func NewEnvironment(options Options) (*Environment, error) {
	if err := options.Mode.check(); err != nil {
		return nil, err
	}
	interOpThreads, err := shape.PoolSize(options.InterOpThreads)
	if err != nil {
		return nil, fmt.Errorf("inference: InterOpThreads: %w", err)
	}
	if _, err := shape.PoolSize(options.IntraOpThreads); err != nil {
		return nil, fmt.Errorf("inference: IntraOpThreads: %w", err)
	}
	env := &Environment{}
	env.intraOp, err = pthreadpool.New(slices.Concat([]pthreadpool.Option{
		pthreadpool.WithThreads(options.IntraOpThreads), pthreadpool.WithThreadHooks(options.Hooks),
	}, options.IntraOp)...)
	if err != nil {
		return nil, fmt.Errorf("inference: the intra-op pool: %w", err)
	}
	if options.Mode == Parallel {
		if env.interOp, err = startInterOpPool(interOpThreads, threads.Hooks(options.Hooks), &env.owner); err != nil {
			return nil, errors.Join(fmt.Errorf("inference: the inter-op pool: %w", err), env.intraOp.Close())
		}
	}
	return env, nil
}

// NewSession makes a session on the environment's pools. It fails if there are
// none for the mode, or if the operators do not form a graph without cycles.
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

// Close ends the pools' threads. Runs in progress finish on their callers, and
// later ones fail. Close may be called again. Inside an operator or a kernel it
// may finish later, as [pthreadpool.Pool.Close] does.
func (e *Environment) Close() error {
	if e == nil {
		return nil
	}
	e.closed.Store(true)
	if !marks.Wait(marks.Operator|marks.Hook, &e.owner, func() {
		e.closeOnce.Do(func() { e.closeErr = e.interOp.close() })
	}) {
		go func() { _ = e.Close() }() // a later Close still gets the error
		return nil
	}
	return errors.Join(e.closeErr, e.intraOp.Close())
}
