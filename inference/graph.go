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
	// After names the operators whose end happens before this one's start.
	After []string
	// Run does the work, with its loops on intraOp, which it may also lend.
	// In Parallel mode ctx also ends when another operator fails. Loops stop with it
	// only on intraOp.WithContext(ctx), and Run must then return ctx.Err(). Like a kernel,
	// Run must undo any runtime.LockOSThread before it returns.
	Run func(ctx context.Context, intraOp *pthreadpool.Pool) error
}

// graph has the operators in the order of a sequential run: as they were listed,
// except that each comes after all that it depends on.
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
	placed map[string]int // the index in graph, or onPath
	path   []string
	graph  graph
}

const onPath = -1

func (s *sorter) place(operator Operator) error {
	if index, seen := s.placed[operator.Name]; seen {
		if index != onPath {
			return nil
		}
		cycle := slices.Concat(s.path[slices.Index(s.path, operator.Name):], []string{operator.Name})
		return fmt.Errorf("inference: the operators form a cycle: %s", strings.Join(cycle, " after "))
	}
	s.placed[operator.Name], s.path = onPath, append(s.path, operator.Name)
	for _, name := range operator.After {
		input, known := s.byName[name]
		if !known {
			return fmt.Errorf("inference: operator %q comes after %q, which does not exist", operator.Name, name)
		}
		if err := s.place(input); err != nil {
			return err
		}
	}
	s.placed[operator.Name], s.path = len(s.graph), s.path[:len(s.path)-1]
	for _, name := range operator.After {
		input := &s.graph[s.placed[name]]
		input.dependents = append(input.dependents, len(s.graph))
	}
	s.graph = append(s.graph, node{name: operator.Name, run: operator.Run, inputs: len(operator.After)})
	return nil
}
