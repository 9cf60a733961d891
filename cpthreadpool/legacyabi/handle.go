package legacyabi

import (
	"unsafe" // a legacy_pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
)

// Handle returns a legacy_pthreadpool_t whose loops run on pool's threads, on either engine. It needs
// no Lend and no C library. It returns NULL for a nil pool, and in a build in which the package defines
// no C functions.
//
// A program that imports package cpthreadpool/dropin can also give it to compiled libraries such as XNNPACK.
// The real C library takes it for a pool of one thread, and runs its loops serially. [pthreadpool.Wrap] refuses it.
//
// Loops on the handle are Legacy loops. They take turns with the pool's other Legacy loops, obey the
// pool's options and their own flags, and count in its Stats. They may start on any thread and inside
// any kernel, and their tiles may call Go. Until Close, a loop allocates nothing. Today it costs one call from C to
// Go, and at most one cgo call for each block of tiles.
//
// Since a loop calls Go:
//   - The C function that starts it must not be marked #cgo nocallback.
//   - On a thread that C created, it waits until Go has initialised every package.
//   - It holds a thread while it waits for its turn, and by default Go ends a program that has 10,000
//     threads. Where many goroutines run C loops at once, use [ConcurrentHandle].
//
// A panic cannot be reported to C. If a panic or a runtime.Goexit escapes from Go code in a tile, the
// program ends.
//
// The handle stays the same for the pool's life, and keeps the pool alive until Close. After Close, its
// loops run on their callers. legacy_pthreadpool_destroy ignores it.
//
// The handle of a view has the view's limit, contexts and profiler labels, however long C keeps it, but
// none of the contexts' other values. A loop asks the contexts between blocks of tiles, today about every
// 20 µs, so a few tiles may start after one has ended. Later loops run no tile, and the handle holds no
// memory and may report one thread. C code can ask legacy_pthreadpool_stopped whether that has happened.
// If it does not, and one loop relies on the outputs of another, give it the handle of
// [pthreadpool.Pool.WithoutCancel].
//
// Views with the same limit, contexts and labels share a handle, so each request may make its own view
// and ask for its handle. While very many handles exist (today 10,000), new ones get no labels. Handle
// takes a lock and may allocate, so call it once for a series of loops.
func Handle(pool *pthreadpool.Pool) unsafe.Pointer { return handleFor(pool, false) }

// ConcurrentHandle is like [Handle], but for a service in which many goroutines run C loops at once.
// Its loops take no turns: they overlap with each other and with all other loops, as the loops of the
// pool's methods do. So its C kernels must not rely on turns to guard shared memory.
//
// Thousands of goroutines can run short loops on it while the program keeps few threads. When many loops
// start at the same moment, some of them run on their callers alone. Go still gives a thread to each
// goroutine that stays long in C, so limit the number of long loops that run at once. Today, the first
// call in a program sets aside about 1.5 MB.
func ConcurrentHandle(pool *pthreadpool.Pool) unsafe.Pointer { return handleFor(pool, true) }
