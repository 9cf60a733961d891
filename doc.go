// Package pthreadpool runs parallel loops for Go kernels, on threads that it shares
// with the C library pthreadpool or, without it, on goroutines.
//
//	pthreadpool.Default().Range(len(x), func(start, end int) {
//		for i := start; i < end; i++ {
//			y[i] += a * x[i]
//		}
//	})
//
// A loop divides its range into tiles, and calls your function, the kernel, once for each
// tile. The goroutine that starts a loop is its caller. It runs tiles too, and the pool's other
// threads, the workers, help it. [Default] is a pool for the whole program, and [New] makes
// one of your own.
//
//   - [Pool.Range] splits one range as the pool sees fit. Start with it.
//   - [Pool.Split] gives each thread one part, for kernels that need wide ones.
//   - [Pool.Do] forks and joins a few tasks, and [Reduce] combines results in a fixed order.
//   - [Pool.For] takes up to six dimensions, a context and errors.
//   - The Compute methods are the six loop shapes that NNPACK and caffe2 kernels were
//     written on. The Legacy functions are the same loops with the arguments of caffe2's C
//     functions, and like those they run one at a time on a pool.
//   - [Pool.WithLimit] and [Pool.WithContext] return views: the same workers, with
//     fewer threads to a loop or a context that stops it.
//   - Packages cpthreadpool/legacyabi and cpthreadpool/dropin run C kernels and compiled C libraries on the pool.
//     [Pool.Lend] and [Wrap] share its threads with a real pthreadpool_t.
//
// # What every loop guarantees
//
// The kernel runs exactly once for each tile, in no particular order, on the caller and on any
// workers that are free. Tiles at the end of a range are clipped to it. The call of the loop
// happens before each tile, and each tile happens before the loop returns. Once a context of
// the loop has ended, no new tile starts, and [Pool.Err] says so.
//
// On a nil pool, a closed one, or one of a single thread, the tiles run on the
// caller, last index fastest. Flags still apply.
//
// If any range is 0 there is no call, even if a tile size is 0 too. A negative
// range, a tile size under 1, a nil kernel, or more tiles than an int can count
// make the loop panic before any tile, with an error that names the argument.
// For returns that error instead.
//
// If a kernel panics, no new tile starts, the running ones finish, and the loop
// panics with a [*PanicError]. The pool lives on. A kernel that calls
// [runtime.Goexit], as testing's Fatal does, counts as a panic on a worker; on
// a caller it ends that goroutine once the running tiles have finished. The caller's
// [runtime/debug.SetPanicOnFault] holds in all its tiles.
//
// Any number of loops may overlap, and they share the workers about evenly. A kernel may run
// loops on any pool. Every tile has the rounding mode of its loop's caller, and flushes denormals
// if that does, so inner loops inherit [DisableDenormals]. A caller runs tiles only of
// its own loop and of loops that began inside that one, so it may hold a lock that unrelated
// kernels need.
//
// # What a kernel must not do
//
//   - Wait for another tile of its loop, which may be queued behind it.
//   - Wait for another goroutine's Legacy loop, [Pool.Lend] or [Pool.Close], because those
//     calls may be waiting for the kernel. That includes a goroutine that the kernel started.
//   - Run a C loop on the handle that its own pool's Lend gave out.
//   - Return with more or fewer [runtime.LockOSThread] calls in force than it
//     found. The runtime may treat that as fatal, also in a tile of a lent pool.
//   - Call next or stop of an [iter.Pull] iterator that was made outside its tile, or
//     leave one of its own for later. A kernel may be locked to its thread, and Go ends
//     the program if an iterator crosses that lock. Make and stop the iterator in one
//     tile, or have another goroutine send its values over a channel.
//
// # Cost
//
// These figures are today's, and may change. A loop costs under a microsecond while the workers
// are awake, and a tile costs one indirect call and a load. Workers sleep 100 µs after their last
// loop. The next loop starts at once on its caller, and has their help about 100 µs later.
//
// No worker is woken where that would not pay: for a loop that keeps ending before one could come,
// or while other goroutines keep every processor busy. If such a loop lasts longer after all, it
// calls for help after about a millisecond. One that has been quick does so between two calls of
// its kernel, and first checks after one tile, or in a Range after at most 128 indices. If only
// later ones are slow, an eighth of the tiles may run first. In a Range that is a quarter of the
// indices or 512, whichever is more.
//
// Loops that keep every processor busy give way to the program's timers and network reads every
// millisecond or two, between tiles. Where other goroutines are waiting for processors anyway,
// timers and reads may be as late as beside serial code.
//
// Go allocates a kernel closure that captures variables: make it once, or pass an
// argument to a Legacy function. A loop itself allocates only:
//
//   - a few times as a program warms up: for a pool's first loop of each shape, or when more
//     goroutines are in loops at once than before;
//   - after a garbage collection, if dozens of loops overlap or nest;
//   - on a lent or wrapped pool, each time that the workers change between Go and C loops;
//   - for the results of Reduce;
//   - when a Legacy call waits for its turn on a view with several contexts;
//   - on architectures other than amd64, 386, arm64, arm, riscv64, ppc64le and s390x,
//     where telling goroutines apart also costs microseconds a loop.
//
// # Threads
//
// On [EngineGo], each worker that is named, pinned or has callbacks holds a thread. Go
// ends a program that needs a thread and cannot get one. So New fails if its threads would pass
// the limit of [runtime/debug.SetMaxThreads] or, in a build with cgo, the system's limit. Leave
// room under both for the threads that the rest of the program starts later.
//
// # Tests
//
// In a bubble of [testing/synctest], loops run on their callers alone, so kernels may
// use the bubble's clock, channels and contexts. Workers are never in a bubble, and a
// pool that is made in one may outlive it. Thread hooks and callbacks run outside too,
// and must not use what the bubble made. The bubble's clock stands still while Close or
// Lend waits for another goroutine's Lend, as it does for a mutex.
//
// To notice a bubble, each loop in a test binary reads the clock once. So go test -bench shows
// a loop as some tens of nanoseconds slower than it is in a program.
//
// The workers of Default never end. To have go.uber.org/goleak ignore the workers of
// any idle pool, on either engine, give it this option, whose name will not change:
//
//	goleak.IgnoreAnyFunction("github.com/pthreadpool/pthreadpool/internal/background.Run")
package pthreadpool
