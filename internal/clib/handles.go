package clib

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// handle stands for a Go value in C, which may not keep Go pointers. Its low
// half is an index, and its high half a serial number that tells a stale
// handle from the index's next tenant. It is never 0.
type handle uintptr

const indexBits = bits.UintSize / 2

func (h handle) index() int { return int(h & (1<<indexBits - 1)) }

// handleTable holds the values behind handles. A look-up takes no lock and
// allocates nothing, unlike that of runtime/cgo.Handle. The zero value is empty.
type handleTable[T any] struct {
	slots atomic.Pointer[[]atomic.Pointer[tenant[T]]]

	mu     sync.Mutex // for writers
	free   []int
	serial handle
}

type tenant[T any] struct {
	handle handle
	value  T
}

// The tables. Each handle lives for one C call, or as long as its driver or thread.
var (
	kernels handleTable[func(Numbers)]
	entries handleTable[func(term Term, thread uintptr)]
)

// OpenHandles counts the entries of the tables.
func OpenHandles() int { return kernels.size() + entries.size() }

func (t *handleTable[T]) current() []atomic.Pointer[tenant[T]] {
	if slots := t.slots.Load(); slots != nil {
		return *slots
	}
	return nil
}

func (t *handleTable[T]) lookup(h handle) (value T, ok bool) {
	if slots := t.current(); h.index() < len(slots) {
		if found := slots[h.index()].Load(); found != nil && found.handle == h {
			return found.value, true
		}
	}
	return value, false
}

func (t *handleTable[T]) insert(value T) handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.free) == 0 {
		t.grow()
	}
	index := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.serial = t.serial%(1<<indexBits-1) + 1
	h := t.serial<<indexBits | handle(index)
	t.current()[index].Store(&tenant[T]{h, value})
	return h
}

func (t *handleTable[T]) grow() {
	old := t.current()
	slots := make([]atomic.Pointer[tenant[T]], max(8, 2*len(old)))
	for index := range slots {
		if index < len(old) {
			slots[index].Store(old[index].Load())
		} else {
			t.free = append(t.free, index)
		}
	}
	t.slots.Store(&slots)
}

func (t *handleTable[T]) remove(h handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.lookup(h); ok {
		t.current()[h.index()].Store(nil)
		t.free = append(t.free, h.index())
	}
}

func (t *handleTable[T]) size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.current()) - len(t.free)
}
