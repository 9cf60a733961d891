// Package binding calls the functions of the C library pthreadpool, with kernels in C or
// in Go. Apart from CheckHandle, nothing here may be called until loader.Load has succeeded.
package binding

import (
	"errors"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/clib/handles"
)

// ErrNoThreads reports a build of the C library whose pools have no threads to share.
var ErrNoThreads = errors.New("pthreadpool: this build of the C library owns no threads")

// Numbers are the size_t arguments of a loop or a kernel, in C's order. For a loop they are
// its ranges and then its tile sizes. For a kernel they are its tile's starts and then its sizes.
type Numbers [8]int

// CheckHandle returns an error for a handle from package legacyabi, which has no C threads behind it.
func CheckHandle(handle unsafe.Pointer) error {
	if handles.Is(handle) {
		return errors.New("pthreadpool: the handle names a Go pool, and is not a pthreadpool_t; use one from Lend")
	}
	return nil
}
