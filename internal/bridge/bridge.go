// Package bridge is what package cpthreadpool offers to the rest of this
// module, and not to users.
package bridge

import (
	"errors"
	"unsafe" // a pthreadpool_t is an opaque C pointer
)

// C is set when package cpthreadpool is initialised.
var C Library

// ErrNoExecutor reports a C library that makes all of its threads itself.
var ErrNoExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: " +
	"that needs pthreadpool_create_v2, from the Google fork of 2025 or later (libpthreadpool0 in Debian forky)")

// ErrBadSetting marks the load errors that PTHREADPOOL_LIBRARY caused.
var ErrBadSetting = errors.New("PTHREADPOOL_LIBRARY")

// Library is the C library. Its first three methods need it to have loaded.
type Library interface {
	// Create makes a pool of threads-1 threads that the library creates.
	Create(threads int) (Pool, error)
	// CreateOnExecutor makes a pool that hands its work to post, which must
	// not block. It needs HasExecutor.
	CreateOnExecutor(threads int, post func(task func())) (Pool, error)
	// Adopt stands for a pool that belongs to someone else.
	Adopt(handle unsafe.Pointer) Pool

	HasExecutor() bool
	// Parallelize1D is the address of pthreadpool_parallelize_1d.
	Parallelize1D() unsafe.Pointer

	// CallbacksReady is closed once threads that C created can call Go, which
	// is when all packages are initialised.
	CallbacksReady() <-chan struct{}
	// Initializing reports whether that is still to come.
	Initializing() bool
	// RestorePreemption must be called by a thread that C created each time it
	// enters Go to run kernels.
	RestorePreemption()

	// OpenHandles counts the entries of the handle tables.
	OpenHandles() int
}

// IsClosed looks at a signal such as CallbacksReady, and does not wait.
func IsClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Pool is a pthreadpool_t.
type Pool interface {
	Handle() unsafe.Pointer
	Threads() int

	// Enter runs one C loop in which each thread that takes part calls enter
	// once. The calling thread passes 0, any other its pthread_t. No thread is
	// sure to take part unless the others wait for it. Enter must neither panic
	// nor call runtime.Goexit.
	Enter(thenSleep bool, enter func(thread uintptr))
	// Quiet stops the C workers' spinning.
	Quiet()
	// LetOthersIn pauses long enough for a thread that was waiting for the
	// pool's mutex, which is not fair, to wake up and take it.
	LetOthersIn()
	// UseAllThreads undoes any pthreadpool_set_threads_count.
	UseAllThreads()
	// Destroy frees the pool, unless it was adopted.
	Destroy()
}
