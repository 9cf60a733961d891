package marks

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Go has no goroutine-local storage, so a hash table finds each goroutine's stack of marks. Its
// buckets keep a few stacks for reuse, and need no lock. The stacks of further goroutines go in a
// map, and are freed once those have left their marks. So a burst leaves no lasting cost.

// stack holds the marks of one goroutine.
type stack struct {
	goroutine atomic.Uintptr // 0 for none; then any goroutine of its bucket may take it
	marks     []*Mark        // those past depth are kept for reuse
	depth     int
	overflow  *bucket // the bucket in whose map it is, unless it is one of the kept stacks
	_         [cpu.LineSize]byte
}

type bucket struct {
	kept [4]atomic.Pointer[stack] // each is made when it is first needed

	overflowCount atomic.Int32
	mu            sync.Mutex
	overflow      map[uintptr]*stack
}

const (
	bucketBits   = 10
	maxKeptMarks = 64 // on an empty stack
)

var (
	buckets        [1 << bucketBits]bucket
	overflowStacks = sync.Pool{New: func() any { return new(stack) }}
)

func bucketOf(id uintptr) *bucket {
	const goldenRatio = 0x9E3779B9 // Fibonacci hashing
	return &buckets[uint32(id)*goldenRatio>>(32-bucketBits)]
}

func (s *stack) top() *Mark {
	if s.depth == 0 {
		return nil
	}
	return s.marks[s.depth-1]
}

// find returns the stack of the calling goroutine, which has the given id, or nil if it has no mark.
func (b *bucket) find(id uintptr) *stack {
	for n := range b.kept {
		s := b.kept[n].Load()
		if s == nil {
			return nil // a bucket overflows only once it has made all its stacks
		}
		if s.goroutine.Load() == id {
			return s
		}
	}
	if b.overflowCount.Load() == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.overflow[id]
}

// take gives an empty stack to a goroutine that has none.
func (b *bucket) take(id uintptr) *stack {
	for n := range b.kept {
		if b.kept[n].Load() == nil {
			b.kept[n].CompareAndSwap(nil, new(stack))
		}
		s := b.kept[n].Load()
		if s.goroutine.Load() == 0 && s.goroutine.CompareAndSwap(0, id) {
			return s
		}
	}
	return b.takeOverflow(id)
}

func (b *bucket) takeOverflow(id uintptr) *stack {
	s := overflowStacks.Get().(*stack)
	s.goroutine.Store(id)
	s.overflow = b
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.overflow == nil {
		b.overflow = map[uintptr]*stack{}
	}
	b.overflow[id] = s
	b.overflowCount.Add(1)
	return s
}

// release follows the leaving of a stack's last mark.
func (s *stack) release() {
	if len(s.marks) > maxKeptMarks {
		s.marks = nil
	}
	if s.overflow == nil {
		s.goroutine.Store(0)
		return
	}
	s.overflow.removeOverflow(s)
	overflowStacks.Put(s)
}

func (b *bucket) removeOverflow(s *stack) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.overflow, s.goroutine.Load())
	if b.overflowCount.Add(-1) == 0 {
		b.overflow = nil // a map never shrinks
	}
}
