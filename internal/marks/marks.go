// Package marks records what each goroutine is inside, and for which pool. From
// that it tells whether a wait would be a wait for the goroutine itself.
package marks

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Kind is a set of things that a goroutine can be inside.
type Kind uint8

// The kinds.
const (
	Kernel   Kind = 1 << iota // a loop, as its caller
	Worker                    // the life of a worker
	Turn                      // a Legacy call that has the turn
	Loan                      // a call of Lend
	Hook                      // a thread hook or callback
	CTask                     // a task of a C loop whose caller is unknown
	Operator                  // an operator of an inference session
)

// Owner is what a mark belongs to. Only its address matters.
type Owner struct{ _ byte }

// Mark is one thing that a goroutine is inside. Other goroutines may read it for
// as long as they can be sure that it has not been left.
type Mark struct {
	// Outer is at first the goroutine's previous mark. A thread that runs tiles
	// for another goroutine sets it to that one's mark, and so is inside all
	// that the other is.
	Outer *Mark
	// Loop is the scheduler's record of the loop, if this marks one that has helpers.
	Loop any
	// Record is where the scheduler found a free record for the last loop with this mark.
	Record int
	// Waited is how long the goroutine waited for a Turn.
	Waited time.Duration

	kind  Kind
	slots Slots // of a loan
	owner *Owner
	stack *stack
	_     [cpu.LineSize]byte
}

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

// EnterFor puts the calling goroutine inside all that other is, and nothing else,
// until it calls Leave on the result. Other must not be left before that.
func EnterFor(other *Mark) *Mark {
	m := Enter(0, nil)
	m.Outer = other
	return m
}

// Leave ends the goroutine's innermost mark, which m must be.
func (m *Mark) Leave() {
	m.Outer, m.Loop, m.owner = nil, nil, nil
	s := m.stack
	s.depth--
	if s.depth == 0 {
		s.release()
	}
}

// Inside reports whether the calling goroutine is inside any of owner's kinds.
func Inside(kinds Kind, owner *Owner) bool {
	for m := innermost(); m != nil; m = m.Outer {
		if m.owner == owner && m.kind&kinds != 0 {
			return true
		}
	}
	return false
}

// Depth counts the marks of owner's kinds that the calling goroutine is inside.
func Depth(kinds Kind, owner *Owner) (depth int) {
	for m := innermost(); m != nil; m = m.Outer {
		if m.owner == owner && m.kind&kinds != 0 {
			depth++
		}
	}
	return depth
}

// Innermost returns the calling goroutine's latest mark if that is of the given kind, or else nil.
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
