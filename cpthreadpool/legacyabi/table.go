//go:build cgo && unix

package legacyabi

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe" // a handle is an address that C holds
	"weak"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/handles"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// This file has the table that maps the handles of Go pools to views. C may keep a handle for ever, so
// its entry shrinks step by step:
//
//   - When the pool closes, the entry lets go of it. The entry stays, because a closed pool still has
//     turns and Stats for as long as Go code can reach it.
//   - When the pool is collected, the entry goes. If a context of the handle can still end, the handle
//     moves to an entry that all collected pools share.
//   - When a context ends, the entry goes.

// Once the table has maxLabelled entries, new handles get no profiler labels. Otherwise a label that differs
// for each request would make the table grow for ever.
const maxLabelled = 10_000

// entry is what a handle stands for.
type entry struct {
	viewSettings
	base       weak.Pointer[pool.Pool]
	cancellers []context.Context
	views      atomic.Pointer[views] // nil while the pool is closed but not yet collected
	owned      atomic.Bool           // C code created the pool, so legacy_pthreadpool_destroy closes it

	// The table's lock guards the rest.
	listedIn     map[viewSettings]*entry // nil once the entry is removed
	handles      []unsafe.Pointer        // only an entry of collected pools has several
	stopWatching []func() bool           // one for each canceller
}

// views are what a handle's loops run on.
type views struct{ stopping, withoutCancel *pool.Pool }

func (e *entry) viewsOn(base *pool.Pool) *views {
	return &views{stopping: e.newView(base, e.cancellers), withoutCancel: e.newView(base, nil)}
}

// poolEntries are the entries of one pool.
type poolEntries struct {
	base       weak.Pointer[pool.Pool]
	bySettings map[viewSettings]*entry
	closed     bool
}

var table = struct {
	byHandle sync.Map // maps a handle to its *entry; loops read it without the lock

	sync.Mutex
	pools       map[weak.Pointer[pool.Pool]]*poolEntries
	ofCollected map[viewSettings]*entry
	entries     int
}{pools: map[weak.Pointer[pool.Pool]]*poolEntries{}, ofCollected: map[viewSettings]*entry{}}

// collectedPool stands in for every closed pool that the garbage collector has freed, so that C loops
// on the handles of those pools still take turns.
var collectedPool = new(pool.Pool)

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
	entries := entriesOf(view.Base())
	if entries.bySettings[s] == nil && table.entries >= maxLabelled {
		s.labels = ""
	}
	e := entries.bySettings[s]
	if e == nil {
		e = entries.insert(view, s)
	}
	return e.handles[0]
}

// The table is locked during each function from here to remove.

func entriesOf(base *pool.Pool) *poolEntries {
	key := weak.Make(base)
	if table.pools[key] == nil {
		entries := &poolEntries{base: key, bySettings: map[viewSettings]*entry{}}
		if base != nil {
			entries.closed = !base.AfterClose(entries.onClose)
			runtime.AddCleanup(base, (*poolEntries).onCollection, entries)
		}
		table.pools[key] = entries
	}
	return table.pools[key]
}

func (entries *poolEntries) insert(from *pool.Pool, s viewSettings) *entry {
	e := &entry{viewSettings: s, base: entries.base, cancellers: cancellersOf(from), listedIn: entries.bySettings}
	if !entries.closed {
		e.views.Store(e.viewsOn(from.Base()))
	}
	for _, ctx := range e.cancellers {
		e.stopWatching = append(e.stopWatching, context.AfterFunc(ctx, e.onContextEnd))
	}
	e.addHandle(freeAddress(handles.Traits{HasContext: s.doneChannels != nil, Concurrent: s.concurrent, Threads: s.threads}))
	e.listedIn[s] = e
	table.entries++
	return e
}

func freeAddress(traits handles.Traits) unsafe.Pointer {
	tellCOfHandles()
	for { // this ends, since memory for entries runs out long before the addresses do
		handle := handles.Next(traits)
		if find(handle) == nil {
			return handle
		}
	}
}

func (e *entry) addHandle(handle unsafe.Pointer) {
	e.handles = append(e.handles, handle)
	table.byHandle.Store(handle, e)
}

// outlivePool keeps the handle of a collected pool working until a context ends. The first entry with
// given settings stays, and takes over the handles of later ones.
func (e *entry) outlivePool() {
	first := table.ofCollected[e.viewSettings]
	if first != nil {
		first.addHandle(e.handles[0])
		e.remove()
		return
	}
	e.views.Store(e.viewsOn(collectedPool))
	e.listedIn = table.ofCollected
	e.listedIn[e.viewSettings] = e
}

// remove may be called again, and then does nothing.
func (e *entry) remove() {
	if e.listedIn == nil {
		return
	}
	delete(e.listedIn, e.viewSettings)
	e.listedIn = nil
	table.entries--
	for _, handle := range e.handles {
		table.byHandle.CompareAndDelete(handle, e)
	}
	for _, stop := range e.stopWatching {
		stop()
	}
}

func (entries *poolEntries) onClose() {
	table.Lock()
	defer table.Unlock()
	entries.closed = true
	for _, e := range entries.bySettings {
		e.views.Store(nil)
	}
}

func (entries *poolEntries) onCollection() {
	table.Lock()
	defer table.Unlock()
	delete(table.pools, entries.base)
	for _, e := range entries.bySettings {
		if len(e.cancellers) > 0 {
			e.outlivePool()
		} else {
			e.remove()
		}
	}
}

func (e *entry) onContextEnd() {
	table.Lock()
	defer table.Unlock()
	e.remove()
}

func find(handle unsafe.Pointer) *entry {
	value, _ := table.byHandle.Load(handle)
	e, _ := value.(*entry)
	return e
}

// viewOf returns the view that a loop on the handle runs on. For a loop that may stop, that is nil once
// the handle's entry has been removed because a context ended.
func viewOf(handle unsafe.Pointer, mayStop bool) *pool.Pool {
	e := find(handle)
	if e == nil {
		if mayStop && handles.TraitsOf(handle).HasContext {
			return nil
		}
		return collectedPool
	}
	views := e.views.Load()
	switch {
	case views == nil:
		return e.viewOfClosedPool(mayStop)
	case mayStop:
		return views.stopping
	}
	return views.withoutCancel
}

func (e *entry) viewOfClosedPool(mayStop bool) *pool.Pool {
	base := cmp.Or(e.base.Value(), collectedPool)
	if !mayStop || len(e.cancellers) == 0 { // a closed pool has no use for a limit or for labels
		return base
	}
	return e.newView(base, e.cancellers)
}
