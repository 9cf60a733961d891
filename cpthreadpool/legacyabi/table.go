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
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// This file has the table that maps the handles of Go pools to views.
//
// Such a handle is an address in a range that is reserved and never readable. So Go's collector
// ignores it, and a library that mistakes it for a real pthreadpool_t faults at once. Addresses are
// used in rotation, so one is reused as late as possible. C code may keep a handle after its entry
// is gone, so the three lowest bits of the address say how it behaves then.
const (
	addressSpace  = 1 << (20 + bits.UintSize/8) // 256 MiB, or 16 MiB of a 32-bit process
	handleBit     = 1                           // always set, since no real pool has an odd address
	contextBit    = 2                           // the entry is removed when a context ends, and then no tile runs
	concurrentBit = 4                           // the handle's loops take no turns
	addressStep   = 8
)

// maxLabelled is the number of entries from which new handles get no profiler labels. Without it, a
// label that differs for each request would make the table grow for ever.
const maxLabelled = 10_000

// entry is what a handle stands for.
type entry struct {
	viewSettings
	handle unsafe.Pointer
	view   atomic.Pointer[pool.Pool] // nil once the pool is closed, so that it can be collected
	owned  atomic.Bool               // C code created the pool, so legacy_pthreadpool_destroy closes it
}

var table struct {
	byHandle sync.Map // maps a handle to its *entry; loops read it without the lock

	sync.Mutex
	bySettings map[viewSettings]*entry
	addresses  []byte // the reserved range
	next       [2]int // the latest offsets into addresses, for handles without and with contextBit
}

var preallocateMarks = sync.OnceFunc(marks.Preallocate)

// handleFor returns the handle for a view's settings, and makes one if there is none yet.
func handleFor(p *pthreadpool.Pool, concurrent bool) unsafe.Pointer {
	if p == nil {
		return nil
	}
	view := (*pool.Pool)(p)
	s := settingsOf(view, concurrent)
	if view.Base() == nil && s.doneChannels == nil { // NULL behaves the same
		return nil
	}
	if concurrent {
		// Otherwise a goroutine's first loop may allocate its marks, and hold a thread while it waits for
		// the garbage collector.
		preallocateMarks()
	}
	table.Lock()
	defer table.Unlock()
	if table.bySettings[s] == nil && len(table.bySettings) >= maxLabelled {
		s.labels = ""
	}
	e := table.bySettings[s]
	if e == nil {
		e = insert(s, view)
	}
	return e.handle
}

func insert(s viewSettings, from *pool.Pool) *entry {
	e := &entry{viewSettings: s, handle: freeAddress(s.doneChannels != nil, s.concurrent)}
	e.view.Store(s.newView(from))
	table.bySettings[s] = e
	table.byHandle.Store(e.handle, e)
	if s.doneChannels != nil {
		e.removeWithContext(from)
	} else {
		// The entry keeps the pool alive only until Close. It then stays until the pool is collected,
		// because a closed pool still has turns and Stats for as long as Go code can reach it.
		from.AfterClose(func() { e.view.Store(nil) })
		runtime.AddCleanup(from.Base(), (*entry).remove, e)
	}
	return e
}

// freeAddress returns an address that no entry has. The table must be locked.
func freeAddress(withContext, concurrent bool) unsafe.Pointer {
	if table.addresses == nil {
		addresses, err := unix.Mmap(-1, 0, addressSpace, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			panic(fmt.Errorf("pthreadpool: handles need %d MiB of address space: %w", addressSpace>>20, err))
		}
		table.addresses, table.bySettings = addresses, map[viewSettings]*entry{}
	}
	next, lowBits := &table.next[0], handleBit
	if withContext {
		next, lowBits = &table.next[1], handleBit|contextBit
	}
	if concurrent {
		lowBits |= concurrentBit
	}
	for { // this ends, since memory for entries runs out long before the addresses do
		*next = (*next + addressStep) % addressSpace
		handle := unsafe.Pointer(&table.addresses[*next+lowBits])
		if find(handle) == nil {
			return handle
		}
	}
}

// removeWithContext arranges for e to be removed once any context of the view ends. The table must be
// locked: each callback takes that lock in remove, and so reads stops only once the list is complete.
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
		delete(table.bySettings, e.viewSettings)
	}
}

func find(handle unsafe.Pointer) *entry {
	value, _ := table.byHandle.Load(handle)
	e, _ := value.(*entry)
	return e
}

// collectedPool stands in for every closed pool that the garbage collector has freed, so that C loops
// on the handles of those pools still take turns.
var collectedPool pool.Pool

// viewOf returns the view that a handle's loops run on. It returns nil once the handle's entry has been
// removed because a context ended.
func viewOf(handle unsafe.Pointer) *pool.Pool {
	e := find(handle)
	if e != nil {
		view := e.view.Load()
		if view != nil {
			return view
		}
		base := e.base.Value() // the pool is closed
		if base != nil {
			return base
		}
	}
	if uintptr(handle)&contextBit != 0 {
		return nil
	}
	return &collectedPool
}
