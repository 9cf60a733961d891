//go:build cgo && unix

package cpthreadpool

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread
#cgo pthreadpool_link CFLAGS: -DGOPOOL_LINK
#cgo pthreadpool_link LDFLAGS: -lpthreadpool
#cgo linux,!pthreadpool_link LDFLAGS: -ldl

#include <stdlib.h>
#include "binding.h"
*/
import "C"

import (
	"errors"
	"syscall"
	"unsafe" // C's pointers have no Go type
)

// This file gives binding.h Go types, and nocgo.go stands in for it.

var errUnsupportedBuild error

func cLinked(s symbol) unsafe.Pointer { return C.gopool_linked(C.int(s)) }

func cOpen(name string, onlyIfLoaded bool) (unsafe.Pointer, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	var why [512]C.char
	library := C.gopool_open(cName, C.bool(onlyIfLoaded), &why[0], C.size_t(len(why)))
	if library == nil {
		return nil, errors.New(C.GoString(&why[0]))
	}
	return library, nil
}

func cLookup(library unsafe.Pointer, name string) unsafe.Pointer {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.gopool_lookup(library, cName)
}

func cClose(library unsafe.Pointer)         { C.gopool_close(library) }
func cFileOf(address unsafe.Pointer) string { return C.GoString(C.gopool_file_of(address)) }

func cCreate(threads int) unsafe.Pointer {
	return C.gopool_create(loaded[symCreate], C.size_t(threads))
}

func cCreateV2(executor handle, threads int) unsafe.Pointer {
	return C.gopool_create_v2(loaded[symCreateV2], C.uintptr_t(executor), C.size_t(threads))
}

func cDestroy(pool unsafe.Pointer) { C.gopool_destroy(loaded[symDestroy], pool) }

func cGetThreadsCount(pool unsafe.Pointer) int {
	return int(C.gopool_get_threads_count(loaded[symGetThreadsCount], pool))
}

func cSetThreadsCount(pool unsafe.Pointer, threads int) {
	C.gopool_set_threads_count(loaded[symSetThreadsCount], pool, C.size_t(threads))
}

func (n numbers) c() (converted C.struct_gopool_numbers) {
	for at, value := range n {
		converted.at[at] = C.size_t(value)
	}
	return converted
}

func cLoop(s symbol, pool unsafe.Pointer, kernel CKernel, n numbers, flags Flags) {
	C.gopool_loop(loaded[s], C.int(s), pool, kernel.Function, kernel.Argument, n.c(), C.uint32_t(flags))
}

func cGoLoop(s symbol, pool unsafe.Pointer, kernel handle, n numbers, flags Flags) {
	C.gopool_go_loop(loaded[s], C.int(s), pool, C.uintptr_t(kernel), n.c(), C.uint32_t(flags))
}

func cEnter(pool unsafe.Pointer, entry handle, threads int, flags Flags) {
	C.gopool_enter(loaded[symParallelize1D], pool, C.uintptr_t(entry), C.size_t(threads), C.uint32_t(flags))
}

func cQuiet(pool unsafe.Pointer) { C.gopool_quiet(loaded[symParallelize1D], pool) }

func cTryThreads(count int) error { return errno(C.gopool_try_threads(C.size_t(count))) }
func cStartProbe() error          { return errno(C.gopool_start_probe()) }
func cLearnCallback()             { C.gopool_learn_trampoline() }
func cRaisePreemptionSignal()     { C.gopool_raise_preemption_signal() }
func cSleep(microseconds uint)    { C.gopool_sleep(C.unsigned(microseconds)) }

func errno(code C.int) error {
	if code == 0 {
		return nil
	}
	return syscall.Errno(code)
}
