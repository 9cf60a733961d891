package marks

import (
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Go has no goroutine-local storage, so a hash table finds each goroutine's stack of marks. Each
// bucket keeps a few stacks for reuse, which goroutines find and take without a lock. When all of
// them are taken, further stacks go in the bucket's overflow map. Such a stack is removed when its
// goroutine leaves its last mark, so a burst of goroutines leaves no lasting cost.

// stack holds the marks of one goroutine.
type stack struct {
	goroutine atomic.Uintptr // the id of the goroutine that uses the stack, or 0 if it is free
	marks     []*Mark        // the first depth marks are in use, and the rest are kept for reuse
	depth     int
	busy      Busy
	overflow  *bucket // the bucket whose overflow map holds the stack; nil for a kept stack
	_         [cpu.LineSize]byte
}

type bucket struct {
	kept [4]atomic.Pointer[stack] // each is made when it is first needed, or by Preallocate

	overflowCount atomic.Int32
	mu            sync.Mutex
	overflow      map[uintptr]*stack
}

const (
	bucketBits   = 10
	maxKeptMarks = 64 // an empty stack keeps at most this many marks for reuse
)

var (
	buckets        [1 << bucketBits]bucket
	overflowStacks = sync.Pool{New: func() any { return new(stack) }}
)

func bucketOf(id uintptr) *bucket {
	const goldenRatio = 0x9E3779B9 // Fibonacci hashing
	return &buckets[uint32(id)*goldenRatio>>(32-bucketBits)]
}

// Preallocate makes every kept stack and its first mark, which take about 1.5 MB. Afterwards a
// goroutine's first Enter seldom allocates.
func Preallocate() {
	for index := range buckets {
		kept := &buckets[index].kept
		for n := range kept {
			s := new(stack)
			s.marks = []*Mark{{stack: s}}
			kept[n].CompareAndSwap(nil, s)
		}
	}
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

// release frees a stack for other goroutines, once its last mark has been left.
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
