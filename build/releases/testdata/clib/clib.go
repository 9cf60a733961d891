// Package clib gives a release's tests what they took from that release's internal
// packages. It reaches the C library as any program could: it opens the file that
// cpthreadpool.Path names.
package clib

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "clib.h"
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe" // pools and the library's functions are C pointers

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

// The functions of the C library that the tests call directly.
const (
	Compute1D       = "pthreadpool_compute_1d"
	Parallelize1D   = "pthreadpool_parallelize_1d"
	SetThreadsCount = "pthreadpool_set_threads_count"
)

// Address returns that of a function in the C library, or nil if there is no
// library or it lacks the function.
func Address(function string) unsafe.Pointer {
	if cpthreadpool.Load() != nil {
		return nil
	}
	name := C.CString(function)
	defer C.free(unsafe.Pointer(name))
	return C.dlsym(open(cpthreadpool.Path()), name)
}

// HasExecutor reports whether the C library is the Google fork, which can run on
// threads that it did not create.
func HasExecutor() bool { return Address("pthreadpool_create_v2") != nil }

// OpenPrivately loads a library as another part of a program might, with RTLD_LOCAL.
func OpenPrivately(path string) error {
	if open(path) == nil {
		return fmt.Errorf("cannot open %s", path)
	}
	return nil
}

func open(path string) unsafe.Pointer {
	file := C.CString(path)
	defer C.free(unsafe.Pointer(file))
	return C.dlopen(file, C.RTLD_NOW|C.RTLD_LOCAL)
}

// Numbers holds the length of a one-dimensional loop, or the index of one of its items.
type Numbers [1]int

// RunGoLoop runs a Go kernel on a C pool as another C library would, so that the
// module under test does not know of the loop. The function must be Parallelize1D.
func RunGoLoop(function string, pool unsafe.Pointer, kernel func(index Numbers), length Numbers, flags uint32) {
	key := cgo.NewHandle(kernel)
	defer key.Delete()
	C.release_run_go_loop(Address(function), pool, C.uintptr_t(key), C.size_t(length[0]), C.uint32_t(flags))
}

//export releaseRunGoKernel
func releaseRunGoKernel(key C.uintptr_t, index C.size_t) {
	kernel := cgo.Handle(key).Value().(func(Numbers))
	kernel(Numbers{int(index)})
}
