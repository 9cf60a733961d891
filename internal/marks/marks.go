// Package marks records what each goroutine is inside: a kernel, a loan, a turn and so on, each of some
// pool. One such record is a mark. From the marks, Wait can tell that a wait would deadlock because the
// goroutine would be waiting for itself.
package marks

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Kind is a set of things that a goroutine can be inside.
type Kind uint8

// The kinds.
const (
	Kernel   Kind = 1 << iota // a loop that the goroutine has called
	Worker                    // the whole time for which the goroutine is a worker
	Turn                      // a Legacy call that has the turn
	Loan                      // a call of Lend
	Hook                      // a thread hook or callback
	Operator                  // an operator of an inference session
)

// Owner identifies the pool that a mark belongs to. Only its address matters.
type Owner struct{ _ byte }

// Mark is one thing that a goroutine is inside. Marks are reused, so another goroutine may read one
// only while it is sure that Leave has not been called on it.
type Mark struct {
	// Outer is the mark around this one, which at first is the goroutine's previous mark. A helper sets
	// it to the mark of the loop's caller, and so counts as inside everything that the caller is
	// inside.
	Outer *Mark
	// Loop is the scheduler's record of the loop that this marks. It is nil for a serial loop.
	Loop any
	// Record is the index of the record that the scheduler used for the last loop with this mark. The
	// scheduler tries that record first for the next loop.
	Record int
	// Waited, in a Turn mark, is how long the goroutine waited for the turn.
	Waited time.Duration
	// GiveWayAfter, in a Turn mark, asks the goroutine to yield its processor once it has given up the turn.
	GiveWayAfter bool

	kind  Kind
	owner *Owner
	stack *stack
	_     [cpu.LineSize]byte
}

// Busy is how long a goroutine has kept its processor, as package policy sees it. All the loops that a goroutine
// nests share it. It usually lasts from one outermost mark to the next, but may then pass to another goroutine.
type Busy struct {
	Since    time.Duration
	GaveWay  bool // the goroutine has given way, and Since is still to be set
	IsWorker bool
}

// Busy returns that of the mark's goroutine.
func (m *Mark) Busy() *Busy { return &m.stack.busy }

// Enter marks the calling goroutine until it calls Leave on the result. It takes
// one atomic operation if the goroutine had no mark, and otherwise none.
func Enter(kind Kind, owner *Owner) *Mark {
	id := goroutineID()
	bucket := bucketOf(id)
	s := bucket.find(id)
	if s == nil {
		s = bucket.take(id)
	}
	if s.depth == len(s.marks) {
		s.marks = append(s.marks, &Mark{stack: s})
	}
	m := s.marks[s.depth]
	m.Outer, m.kind, m.owner = s.top(), kind, owner
	s.depth++
	return m
}

// EnterBlank enters a mark of no kind and no owner, for other goroutines to pass to EnterFor.
func EnterBlank() *Mark { return Enter(0, nil) }

// EnterFor makes the calling goroutine act for another, which owns the mark other. Until it calls Leave
// on the result, it counts as inside other and the marks around that, and not inside its own earlier
// marks. The owner must not leave other before then.
func EnterFor(other *Mark) *Mark {
	m := EnterBlank()
	m.Outer = other
	return m
}

// Is reports whether m, which may be nil, is of the given kind.
func (m *Mark) Is(kind Kind) bool { return m != nil && m.kind == kind }

// Leave ends m, which must be the calling goroutine's innermost mark.
func (m *Mark) Leave() {
	m.Outer, m.Loop, m.owner = nil, nil, nil
	s := m.stack
	s.depth--
	if s.depth == 0 {
		s.release()
	}
}

// Inside reports whether the calling goroutine is inside a mark that has the given owner and one of the
// given kinds.
func Inside(kinds Kind, owner *Owner) bool {
	for m := innermost(); m != nil; m = m.Outer {
		if m.owner == owner && m.kind&kinds != 0 {
			return true
		}
	}
	return false
}

// Depth counts the marks for which Inside would report true.
func Depth(kinds Kind, owner *Owner) (depth int) {
	for m := innermost(); m != nil; m = m.Outer {
		if m.owner == owner && m.kind&kinds != 0 {
			depth++
		}
	}
	return depth
}

// Innermost returns the calling goroutine's innermost mark if it has the given kind and owner, and
// otherwise nil.
func Innermost(kind Kind, owner *Owner) *Mark {
	m := innermost()
	if m == nil || m.kind != kind || m.owner != owner {
		return nil
	}
	return m
}

func innermost() *Mark {
	id := goroutineID()
	s := bucketOf(id).find(id)
	if s == nil {
		return nil
	}
	return s.top()
}
