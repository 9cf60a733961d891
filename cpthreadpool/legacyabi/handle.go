package legacyabi

import (
	"unsafe" // a legacy_pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
)

// Handle returns a legacy_pthreadpool_t whose loops run on pool's scheduler, on either
// engine. It needs no Lend and no C library. A nil pool gives NULL, as does a build in
// which the package defines no C functions.
//
// It is not a pthreadpool_t. XNNPACK, [pthreadpool.Wrap] and the real pthreadpool_*
// functions crash on it; [pthreadpool.Pool.Lend] has the handle for those.
//
// Its loops are Legacy loops: they take turns with the pool's others, obey its options
// and their own flags, and count in its Stats. They may start on any thread and inside
// any kernel, and their tiles may call Go. A loop allocates nothing, and costs one call
// from C to Go and one cgo call for each block of tiles. So the C function that starts
// it must not be marked #cgo nocallback, and on a thread that C created it waits until
// Go has initialised every package. C cannot hear of a panic: one that escapes from Go
// code in a tile ends the program, like a panic in a goroutine, as does a Goexit.
//
// A loop that waits for its turn holds a thread, since C has called it, and Go ends a program
// that has 10,000. So where many goroutines run C loops at once, use [ConcurrentHandle].
//
// The handle is the same for the pool's life, and keeps the pool alive until Close.
// After that its loops run on their callers. legacy_pthreadpool_destroy ignores it.
//
// A view's handle has the view's limit, contexts and profiler labels, however long C
// keeps it. If a context can end, no tile starts after it has. That costs a cgo call for each
// tile, which makes tiles of 1 µs a quarter to a half slower. Once one has ended, the handle
// runs no tile, may report one thread, and holds no memory. Views with the same terms
// share a handle, so each request may make its own; while 10,000 handles are held, new
// ones go without labels. Handle itself takes a lock and may allocate, so call it once
// for a run of loops.
func Handle(pool *pthreadpool.Pool) unsafe.Pointer { return handleFor(pool, false) }

// ConcurrentHandle is [Handle] for a service. Its loops take no turns: they overlap with each
// other and with all other loops, as those of the pool's methods do. So its C kernels must not
// rely on turns to guard shared memory. Thousands of goroutines can use it on a few threads.
//
// If a context of the view can end, a loop asks it between blocks of tiles, about every 20 µs,
// and not before each tile. So a few tiles may start after it has ended, and asking costs
// almost nothing.
func ConcurrentHandle(pool *pthreadpool.Pool) unsafe.Pointer { return handleFor(pool, true) }
