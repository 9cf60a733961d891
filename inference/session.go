package inference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Session runs one graph of operators. Runs may overlap if the operators allow it: each run can get its
// own inputs and outputs through its context.
type Session struct {
	graph   graph
	mode    Mode
	env     *Environment
	ownsEnv bool
	closed  atomic.Bool
}

var (
	errNoSession = errors.New("inference: the session is nil or zero; make it with NewSession")
	errClosed    = errors.New("inference: the session or its environment is closed")
)

// NewSession makes a session with an [Environment] of its own, so it costs as much as [NewEnvironment].
// It fails if the options are invalid, or if the operators do not form a graph without cycles.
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
// operator's name, or ctx.Err(). That holds also if ctx ends during the last operator. If an operator panics, Run likewise waits, and
// then panics with a [*pthreadpool.PanicError], whose Stack ends with that name.
//
// Inter-op workers carry the profiler labels of ctx while they run its operators. Today a
// parallel run costs a few allocations, and a few locks for each operator.
func (s *Session) Run(ctx context.Context) error {
	switch {
	case s.IntraOp() == nil:
		return errNoSession
	case ctx == nil:
		return errors.New("inference: ctx is nil; pass context.Background()")
	case s.closed.Load():
		return errClosed
	}
	run := s.env.beginRun()
	if run == nil {
		return errClosed
	}
	defer run.Done()
	if s.mode == Parallel && !bubble.Inside() {
		return runParallel(ctx, s.graph, s.env)
	}
	for n := range s.graph {
		var err error
		panicked := fault.Catch(func() { err = s.graph[n].call(ctx, s.env) })
		if panicked != nil {
			panic(s.graph[n].blame(fault.Capture(panicked)))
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
	env.operatorEvents.Add(1)
	defer env.operatorEvents.Add(1)
	defer marks.Enter(marks.Operator, env.owner).Leave()
	if err := n.run(ctx, env.intraOp); err != nil {
		return fmt.Errorf("inference: operator %q: %w", n.name, err)
	}
	return ctx.Err() // the operator's loops may have stopped without its noticing
}

// blame returns a copy of panicked that names the operator. The name goes at the end of Stack, so that
// Value is unchanged, and so is the start of Stack for a program that parses it.
func (n *node) blame(panicked *fault.PanicError) *fault.PanicError {
	stack := fmt.Appendf(slices.Clip(panicked.Stack), "in inference operator %q\n", n.name)
	return &fault.PanicError{Value: panicked.Value, Stack: stack}
}

// IntraOp returns the pool that the session's operators are given, whether the session's environment is
// its own or shared. See [Environment.IntraOp].
func (s *Session) IntraOp() *pthreadpool.Pool {
	if s == nil {
		return nil
	}
	return s.env.IntraOp()
}

// Close makes later runs fail. If the session's pools are its own, it then waits for the
// runs in progress and ends the threads, as [Environment.Close] does.
func (s *Session) Close() error {
	if s == nil {
		return errNoSession
	}
	s.closed.Store(true)
	if s.ownsEnv {
		return s.env.Close()
	}
	return nil
}
