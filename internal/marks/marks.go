// Package marks records what each goroutine is inside, and for which pool. From
// that it tells whether a wait would be a wait for the goroutine itself.
package marks

import (
	"sync/atomic"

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

	kind  Kind
	owner *Owner
	stack *stack
	_     [cpu.LineSize]byte
}

// Enter marks the calling goroutine until it calls Leave on the result. It takes
// one atomic operation if the goroutine had no mark, and otherwise none.
func Enter(kind Kind, owner *Owner) *Mark {
	id := goroutineID()
	s := findStack(id)
	if s == nil {
		s = takeStack(id)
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
	if s.depth--; s.depth == 0 {
		s.goroutine.Store(0)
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

func innermost() *Mark {
	if s := findStack(goroutineID()); s != nil {
		return s.top()
	}
	return nil
}

// stack holds the marks of one goroutine, since Go has no goroutine-local
// storage. Once it is empty, any goroutine of its bucket may take it over.
type stack struct {
	goroutine atomic.Uintptr // 0 for none
	next      *stack         // in the bucket
	marks     []*Mark        // those past depth are kept for reuse
	depth     int
	_         [cpu.LineSize]byte
}

const bucketBits = 8

var buckets [1 << bucketBits]atomic.Pointer[stack]

func bucketOf(id uintptr) *atomic.Pointer[stack] {
	const goldenRatio = 0x9E3779B9 // Fibonacci hashing
	return &buckets[uint32(id)*goldenRatio>>(32-bucketBits)]
}

func (s *stack) top() *Mark {
	if s.depth == 0 {
		return nil
	}
	return s.marks[s.depth-1]
}

func findStack(id uintptr) *stack {
	s := bucketOf(id).Load()
	for s != nil && s.goroutine.Load() != id {
		s = s.next
	}
	return s
}

func takeStack(id uintptr) *stack {
	bucket := bucketOf(id)
	for {
		first := bucket.Load()
		for s := first; s != nil; s = s.next {
			if s.goroutine.Load() == 0 && s.goroutine.CompareAndSwap(0, id) {
				return s
			}
		}
		bucket.CompareAndSwap(first, &stack{next: first})
	}
}
