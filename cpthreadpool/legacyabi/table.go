//go:build cgo && unix

package legacyabi

import (
	"context"
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe" // a handle is an address that C holds

	"golang.org/x/sys/unix"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// A handle is an address in a range that is reserved and never readable. So Go's
// collector ignores it, and a library that takes it for a pthreadpool_t faults at once.
// Addresses are used in rotation. Their three lowest bits say what a handle does once its
// entry is gone.
const (
	addressSpace  = 1 << (20 + bits.UintSize/8) // 256 MiB, or 16 MiB of a 32-bit process
	handleBit     = 1                           // no real pool has an odd address
	contextBit    = 2                           // its entry lasts until a context ends
	concurrentBit = 4                           // its loops take no turns
	addressStep   = 8
)

// maxLabelled bounds the handles that differ only in labels, such as a request's number.
const maxLabelled = 10_000

// entry is what a handle stands for.
type entry struct {
	terms
	handle unsafe.Pointer
	view   atomic.Pointer[pool.Pool] // nil once it must no longer keep the pool alive
	owned  atomic.Bool               // by C, which made the pool
}

var table struct {
	byHandle sync.Map // loops read it without a lock

	sync.Mutex
	byTerms   map[terms]*entry
	addresses []byte
	next      [2]int // offsets into addresses, for handles without and with contextBit
}

func handleFor(p *pthreadpool.Pool, concurrent bool) unsafe.Pointer {
	if p == nil {
		return nil
	}
	view := (*pool.Pool)(p)
	t := termsOf(view, concurrent)
	if view.Base() == nil && t.ends == nil {
		return nil
	}
	table.Lock()
	defer table.Unlock()
	if table.byTerms[t] == nil && len(table.byTerms) >= maxLabelled {
		t.labels = ""
	}
	e := table.byTerms[t]
	if e == nil {
		e = insert(t, view)
	}
	return e.handle
}

func insert(t terms, from *pool.Pool) *entry {
	e := &entry{terms: t, handle: freeAddress(t.ends != nil, t.concurrent)}
	e.view.Store(t.sharedView(from))
	table.byTerms[t] = e
	table.byHandle.Store(e.handle, e)
	if t.ends != nil {
		e.removeWithContext(from)
	} else {
		// A closed pool still has turns and Stats, for as long as Go code can reach it.
		from.AfterClose(func() { e.view.Store(nil) })
		runtime.AddCleanup(from.Base(), (*entry).remove, e)
	}
	return e
}

func freeAddress(withContext, concurrent bool) unsafe.Pointer {
	if table.addresses == nil {
		addresses, err := unix.Mmap(-1, 0, addressSpace, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			panic(fmt.Errorf("pthreadpool: handles need %d MiB of address space: %w", addressSpace>>20, err))
		}
		table.addresses, table.byTerms = addresses, map[terms]*entry{}
	}
	next, lowBits := &table.next[0], handleBit
	if withContext {
		next, lowBits = &table.next[1], handleBit|contextBit
	}
	if concurrent {
		lowBits |= concurrentBit
	}
	for { // memory runs out long before the addresses do
		*next = (*next + addressStep) % addressSpace
		if handle := unsafe.Pointer(&table.addresses[*next+lowBits]); find(handle) == nil {
			return handle
		}
	}
}

// removeWithContext is called with the table locked, so stops is whole before it is read.
func (e *entry) removeWithContext(from *pool.Pool) {
	var stops []func() bool
	for ctx := range from.Contexts().All() {
		stops = append(stops, context.AfterFunc(ctx, func() {
			e.remove()
			for _, stop := range stops {
				stop()
			}
		}))
	}
}

func (e *entry) remove() {
	table.Lock()
	defer table.Unlock()
	if table.byHandle.CompareAndDelete(e.handle, e) {
		delete(table.byTerms, e.terms)
	}
}

func find(handle unsafe.Pointer) *entry {
	value, _ := table.byHandle.Load(handle)
	e, _ := value.(*entry)
	return e
}

// collected stands in for every closed pool that Go has freed, so that C's loops on
// one still take turns.
var collected pool.Pool

// viewOf returns the pool that a handle's loops run on, or nil if its context has ended.
func viewOf(handle unsafe.Pointer) *pool.Pool {
	if e := find(handle); e != nil {
		if view := e.view.Load(); view != nil {
			return view
		}
		if base := e.base.Value(); base != nil {
			return base
		}
	}
	if uintptr(handle)&contextBit != 0 {
		return nil
	}
	return &collected
}
