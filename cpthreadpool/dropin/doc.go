// Package dropin lets compiled C libraries that call pthreadpool, such as XNNPACK and NNPACK, run their
// loops on a Go pool. Import it for its C symbols, and give the library a handle:
//
//	import _ "github.com/pthreadpool/pthreadpool/cpthreadpool/dropin"
//
//	C.xnn_run_operator(op, C.pthreadpool_t(legacyabi.ConcurrentHandle(pool)))
//
// It defines every function in the header of Google's fork of pthreadpool, in place of the real library's.
// On a handle they run on the Go pool, on either engine, and on NULL they run on their caller. Any other
// pool goes to the real library, so C's own pools, Lend and Wrap keep working. A loop that the real library
// lacks runs on its caller. pthreadpool_create makes a real pool, or a Go pool if there is no real library.
// Until Go has initialised this package, it returns NULL unless the program is linked with a shared one.
//
// The package needs Linux and cgo. Elsewhere it defines nothing.
//
// # On a handle
//
// The rules of [legacyabi.Handle] apply, with these differences, since a compiled library knows nothing
// of views:
//
//   - A loop runs every tile, even if a context of the view has ended. Loops that start after that run on
//     their callers, so give a library that keeps its pool the handle of [pthreadpool.Pool.WithoutCancel].
//   - The thread count is the pool's full count, for any view.
//     A view's limit still bounds the threads at work. pthreadpool_set_threads_count changes nothing.
//   - A thread's number is unique within one loop. The microarchitecture is always the default one.
//
// # Linking
//
// The library may be shared, static or opened by dlopen. A static libpthreadpool.a is left out of the
// program, and must not be linked with --whole-archive. So a fully static program has no real library, and
// can use neither Lend nor Wrap.
//
// A library's calls do not reach this package if it has a hidden copy of pthreadpool, was linked with
// -Bsymbolic along with its copy, or is opened with RTLD_DEEPBIND. Nor do a shared library's if Go's own
// linker builds the program. Its loops then run on their caller, with the right result, and [Check] tells you.
// Given a handle, such a library does crash if it tries to change or destroy the pool, as XNNPACK does with
// XNN_FLAG_DONT_SPIN_WORKERS. Use [pthreadpool.Pool.Lend] for it.
package dropin
