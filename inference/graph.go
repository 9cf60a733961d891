package inference

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pthreadpool/pthreadpool"
)

// Operator is one node of a session's graph.
type Operator struct {
	// Name is unique in the graph.
	Name string
	// After names the operators that must end before this one starts. The end of each happens before
	// this one's start.
	After []string
	// Run does the operator's work. It runs its loops on intraOp, which it may also lend.
	//
	// In Parallel mode, ctx also ends when another operator fails. Loops do not stop when ctx ends
	// unless they run on intraOp.WithContext(ctx). If they do stop, the session's run fails, whatever
	// Run returns. Results that later runs use must come from [pthreadpool.Pool.WithoutCancel].
	//
	// Like a kernel, Run must undo any runtime.LockOSThread before it returns.
	Run func(ctx context.Context, intraOp *pthreadpool.Pool) error
}

// graph has the operators in the order of a sequential run. That is the order in which they were
// listed, except that each comes after all the operators that it depends on.
type graph []node

type node struct {
	name       string
	run        func(context.Context, *pthreadpool.Pool) error
	inputs     int   // how many nodes must end first
	dependents []int // the nodes that count this one among their inputs
}

func newGraph(operators []Operator) (graph, error) {
	s := sorter{byName: map[string]Operator{}, placed: map[string]int{}}
	for n, operator := range operators {
		_, taken := s.byName[operator.Name]
		switch {
		case operator.Name == "":
			return nil, fmt.Errorf("inference: operators[%d] has no Name", n)
		case taken:
			return nil, fmt.Errorf("inference: two operators are named %q", operator.Name)
		case operator.Run == nil:
			return nil, fmt.Errorf("inference: operator %q has no Run function", operator.Name)
		}
		s.byName[operator.Name] = operator
	}
	for _, operator := range operators {
		if err := s.place(operator); err != nil {
			return nil, err
		}
	}
	return s.graph, nil
}

// sorter is a depth-first topological sort.
type sorter struct {
	byName map[string]Operator
	placed map[string]int // each operator's index in graph, or onPath while its inputs are being placed
	path   []string       // the operators that are being placed, outermost first
	graph  graph
}

const onPath = -1

// place appends an operator to the graph, after first placing its inputs.
func (s *sorter) place(operator Operator) error {
	if index, seen := s.placed[operator.Name]; seen {
		if index != onPath {
			return nil
		}
		cycle := slices.Concat(s.path[slices.Index(s.path, operator.Name):], []string{operator.Name})
		return fmt.Errorf("inference: the operators form a cycle: %s", strings.Join(cycle, " after "))
	}
	s.placed[operator.Name] = onPath
	s.path = append(s.path, operator.Name)
	for _, name := range operator.After {
		input, known := s.byName[name]
		if !known {
			return fmt.Errorf("inference: operator %q comes after %q, which does not exist", operator.Name, name)
		}
		if err := s.place(input); err != nil {
			return err
		}
	}
	s.placed[operator.Name] = len(s.graph)
	s.path = s.path[:len(s.path)-1]
	for _, name := range operator.After {
		input := &s.graph[s.placed[name]]
		input.dependents = append(input.dependents, len(s.graph))
	}
	s.graph = append(s.graph, node{name: operator.Name, run: operator.Run, inputs: len(operator.After)})
	return nil
}
