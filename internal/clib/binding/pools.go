//go:build cgo && unix

package binding

/*
#include <stddef.h>

// Go cannot call a C function through its address.
static void *call_create(void *function, size_t threads) { return ((void *(*)(size_t))function)(threads); }
static void call_destroy(void *function, void *pool) { ((void (*)(void *))function)(pool); }
static size_t call_get_threads_count(void *function, void *pool) { return ((size_t(*)(void *))function)(pool); }
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// These errors tell why the library gave no pool, or none with threads.
var (
	ErrNoMemory = errors.New("pthreadpool: the C library could not allocate a pool")
	ErrSerial   = fmt.Errorf("%w: it runs every loop on the caller; use a build on POSIX threads, or EngineGo", ErrNoThreads)
)

// Create calls pthreadpool_create.
func Create(threads int) (handle unsafe.Pointer, err error) {
	cthread.OnPlainThread(func() {
		// The library ignores a pthread_create that fails, and may then wait for ever.
		err = cthread.CheckRoom(threads - 1)
		if err != nil {
			return
		}
		handle = C.call_create(loader.Address(loader.Create), C.size_t(threads))
		if handle == nil {
			err = whyNoPool()
		}
	})
	return handle, err
}

// whyNoPool tells a lack of memory from the library's serial shim, which makes only pools of one thread.
func whyNoPool() error {
	single := C.call_create(loader.Address(loader.Create), 1)
	if single == nil {
		return ErrNoMemory
	}
	Destroy(single)
	return ErrSerial
}

// Destroy calls pthreadpool_destroy.
func Destroy(handle unsafe.Pointer) { C.call_destroy(loader.Address(loader.Destroy), handle) }

// ThreadsCount calls pthreadpool_get_threads_count.
func ThreadsCount(handle unsafe.Pointer) int {
	return int(C.call_get_threads_count(loader.Address(loader.GetThreadsCount), handle))
}
