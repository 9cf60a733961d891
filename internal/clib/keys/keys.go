// Package keys gives C code a number in place of a Go value, since C may not keep Go pointers.
//
// runtime/cgo.Handle does the same job, but a C loop with a Go kernel adds a key, and each
// of its tiles looks that key up. On two threads, cgo.Handle made such loops of empty tiles
// about 10% slower, and cost them one more allocation; BenchmarkLoop compares the two without
// the calls from C. A cgo.Handle also panics if it is stale, where a key finds nothing.
package keys

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// Key stands for a value in a Table, and is never 0. Its low half is an index. Its high
// half is a serial number, so that a key that was removed does not find the next value
// at the same index.
type Key uintptr

const indexBits = bits.UintSize / 2

func (k Key) index() int { return int(k & (1<<indexBits - 1)) }

// Table holds the values that keys stand for.
type Table[T any] struct {
	slots atomic.Pointer[[]atomic.Pointer[entry[T]]]

	mu     sync.Mutex // held by everything but Lookup
	free   []int      // the indexes of the empty slots
	serial Key
}

type entry[T any] struct {
	key   Key
	value T
}

var allTables []interface{ size() int }

// NewTable returns an empty table that InUse counts. Call it only to initialise a package's variable.
func NewTable[T any]() *Table[T] {
	t := new(Table[T])
	allTables = append(allTables, t)
	return t
}

// InUse counts the keys in all tables, so that tests can find a leak.
func InUse() (count int) {
	for _, t := range allTables {
		count += t.size()
	}
	return count
}

// Lookup returns the value of a key, unless that has been removed. It takes no lock.
func (t *Table[T]) Lookup(key Key) (value T, ok bool) {
	slots := t.currentSlots()
	if key.index() >= len(slots) {
		return value, false
	}
	found := slots[key.index()].Load()
	if found == nil || found.key != key {
		return value, false
	}
	return found.value, true
}

// Insert adds a value, and returns its key.
func (t *Table[T]) Insert(value T) Key {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.free) == 0 {
		t.grow()
	}
	index := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.serial = t.serial%(1<<indexBits-1) + 1 // wraps round to 1, so that no key is 0
	key := t.serial<<indexBits | Key(index)
	t.currentSlots()[index].Store(&entry[T]{key, value})
	return key
}

// Remove forgets a key, if the table has it.
func (t *Table[T]) Remove(key Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, ok := t.Lookup(key)
	if ok {
		t.currentSlots()[key.index()].Store(nil)
		t.free = append(t.free, key.index())
	}
}

func (t *Table[T]) currentSlots() []atomic.Pointer[entry[T]] {
	slots := t.slots.Load()
	if slots == nil {
		return nil
	}
	return *slots
}

func (t *Table[T]) grow() {
	old := t.currentSlots()
	slots := make([]atomic.Pointer[entry[T]], max(8, 2*len(old)))
	for index := range slots {
		if index < len(old) {
			slots[index].Store(old[index].Load())
		} else {
			t.free = append(t.free, index)
		}
	}
	t.slots.Store(&slots)
}

func (t *Table[T]) size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.currentSlots()) - len(t.free)
}
