package inference

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Session runs one graph of operators. Runs may overlap if the operators allow it.
type Session struct {
	graph   graph
	mode    Mode
	env     *Environment
	ownsEnv bool
	closed  atomic.Bool
}

// NewSession makes a session with pools of its own. It fails if the options are
// bad, or if the operators do not form a graph without cycles.
func NewSession(options Options, operators []Operator) (*Session, error) {
	graph, err := newGraph(operators)
	if err != nil {
		return nil, err
	}
	env, err := NewEnvironment(options)
	if err != nil {
		return nil, err
	}
	return &Session{graph: graph, mode: options.Mode, env: env, ownsEnv: true}, nil
}

// Run runs every operator once. In Sequential mode the order is that of the
// list, except that an operator's dependencies are moved ahead of it.
//
// The first error, or the end of ctx, stops further operators from starting. Run
// waits for the running ones, and returns that error, wrapped with the
// operator's name, or ctx.Err(). If an operator panics, Run likewise waits, and
// then panics with a [*pthreadpool.PanicError].
func (s *Session) Run(ctx context.Context) error {
	switch {
	case ctx == nil:
		return errors.New("inference: ctx is nil; pass context.Background()")
	case s.closed.Load() || s.env.closed.Load():
		return errors.New("inference: the session or its environment is closed")
	case s.mode == Parallel:
		return runParallel(ctx, s.graph, s.env)
	}
	for n := range s.graph {
		var err error
		if panicked := fault.Catch(func() { err = s.graph[n].call(ctx, s.env) }); panicked != nil {
			panic(panicked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *node) call(ctx context.Context, env *Environment) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer marks.Enter(marks.Operator, &env.owner).Leave()
	if err := n.run(ctx, env.intraOp); err != nil {
		return fmt.Errorf("inference: operator %q: %w", n.name, err)
	}
	return nil
}

// Close makes later runs fail, and closes the session's pools if they are its own.
func (s *Session) Close() error {
	s.closed.Store(true)
	if s.ownsEnv {
		return s.env.Close()
	}
	return nil
}
