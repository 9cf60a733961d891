// Package cpthreadpool loads the C library pthreadpool and binds it thinly.
//
// Most programs want the parent package instead, which runs Go kernels on the
// same threads many times faster and has none of the limits below. Use this
// one to learn why the library did not load ([Load]), to run a C function in a
// loop, or to compare with the library's own behaviour.
//
// A loop returns an error, and runs no tile, for a negative range, a tile size
// under 1, a nil kernel, more tiles than an int can count, or a library
// that did not load. If a Go kernel panics, the tiles that remain do nothing,
// and once C has returned the loop panics with a [*PanicError]. Otherwise the
// binding has C's limits:
//
//   - A Go kernel crosses from C into Go once for every tile.
//   - A loop inside a kernel of the same pool deadlocks.
//   - Loops on one pool run one at a time, and each caller that waits holds a thread.
//   - [Pool.Destroy] must not overlap any other use of the pool.
//   - In releases of the library before the Google fork, the threads spin for
//     tens of milliseconds after every loop that lacks [YieldWorkers].
//   - A kernel must not call [runtime.Goexit], as testing's Fatal does.
//   - A long kernel that makes no calls may hold up garbage collection.
//
// During package initialisation, and in a bubble of testing/synctest, a Go kernel
// runs on its caller alone.
//
// # Lifetimes
//
// C can call a Go kernel only until its loop returns, and never gets a pointer
// to it. A [CKernel]'s argument is subject to cgo's rules for pointers.
// A pool lives until Destroy; the library itself is never unloaded.
//
// # Linking
//
// The library is opened at run time, so building needs only a C compiler. The
// build tag pthreadpool_link links -lpthreadpool instead, for static programs
// and for a copy of your own; CGO_LDFLAGS says where it is. A static program
// cannot load the library at run time. With -ldflags=-linkmode=internal, only
// a shared library is found.
package cpthreadpool
