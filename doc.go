// Package pthreadpool runs the parallel loops that NNPACK and caffe2 kernels
// were written on, for Go kernels, on the threads of the C library pthreadpool
// or, without it, on goroutines.
//
// The Compute methods of [Pool] are caffe2's six loop shapes, and the Legacy
// functions are the same loops in C's own form. [Pool.For] covers every other
// shape, with a context and errors. [Pool.Lend] and [Wrap] share the threads
// with C libraries.
//
// # What every loop guarantees
//
// The kernel runs exactly once for each tile, with edge tiles clipped, in no
// particular order, on the caller and on any workers that are free. The call of
// the loop happens before each tile, and each tile happens before the loop
// returns. A loop allocates nothing, though Go allocates a kernel closure that
// captures variables: make it once, or pass an argument to a Legacy function.
//
// On a nil pool, a closed one, or one of a single thread, the tiles run on the
// caller, last index fastest. Flags still apply.
//
// If any range is 0 there is no call, even if a tile size is 0 too. A negative
// range, a tile size under 1, a nil kernel, or more tiles than an int can count
// make the loop panic before any tile, with an error that names the argument.
//
// If a kernel panics, no new tile starts, the running ones finish, and the loop
// panics with a [*PanicError]. The pool lives on. A kernel that calls
// [runtime.Goexit], as testing's Fatal does, counts as a panic on a worker; on
// the caller it ends that goroutine once the running tiles have finished.
//
// Loops may overlap, and each caller works on its own. A kernel may run loops on
// any pool.
//
// # What a kernel must not do
//
//   - Wait for another tile of its loop, which may be queued behind it.
//   - Wait for another goroutine's Legacy loop, [Pool.Lend] or [Pool.Close]. Only
//     the kernel's own goroutine counts as inside the kernel. Any other, even one
//     that the kernel started, is an outside caller, and those three wait for the
//     kernel.
//   - Use a handle from Lend.
//   - Return with more or fewer [runtime.LockOSThread] calls in force than it
//     found. The runtime may treat that as fatal.
package pthreadpool
