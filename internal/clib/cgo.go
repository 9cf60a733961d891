//go:build cgo && unix

package clib

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread
#cgo pthreadpool_link CFLAGS: -DGOPOOL_LINK
#cgo pthreadpool_link LDFLAGS: -lpthreadpool
#cgo linux LDFLAGS: -ldl

#include <stdlib.h>
#include "binding.h"

#ifdef GOPOOL_LINK
enum { linked_by_tag = 1 };
#else
enum { linked_by_tag = 0 };
#endif
*/
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe" // C's pointers have no Go type
)

// This file gives binding.h Go types, and nocgo.go stands in for it.

var errUnsupportedBuild error

const linkedByTag = C.linked_by_tag != 0

func cLinked(s Symbol) unsafe.Pointer { return C.gopool_linked[s] }
func cIsStatic() bool                 { return bool(C.gopool_is_static()) }
func cLoads() uint64                  { return uint64(C.gopool_loads()) }

func cLoadedFiles() []string {
	var size C.size_t
	names := C.gopool_loaded_files(&size)
	defer C.free(unsafe.Pointer(names))
	return strings.Split(C.GoStringN(names, C.int(size)), "\x00")
}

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

func cCreateV2(pinned *inbox, threads int) unsafe.Pointer {
	return C.gopool_create_v2(loaded[symCreateV2], (*C.struct_gopool_inbox)(unsafe.Pointer(pinned)), C.size_t(threads))
}

func cReadTask(reader int) (run func()) {
	task := C.gopool_read_task(C.int(reader))
	if task.run == 0 {
		return nil
	}
	return func() { C.gopool_run_task(task) }
}

// DestroyHandle calls pthreadpool_destroy.
func DestroyHandle(pool unsafe.Pointer) { C.gopool_destroy(loaded[symDestroy], pool) }

// ThreadsCount calls pthreadpool_get_threads_count.
func ThreadsCount(pool unsafe.Pointer) int {
	return int(C.gopool_get_threads_count(loaded[symGetThreadsCount], pool))
}

func (n Numbers) c() (converted C.struct_gopool_numbers) {
	for at, value := range n {
		converted.at[at] = C.size_t(value)
	}
	return converted
}

// RunCLoop calls one of the library's loops with a C kernel.
func RunCLoop(s Symbol, pool, function, argument unsafe.Pointer, n Numbers, flags uint32) {
	C.gopool_loop(loaded[s], C.int(s), pool, function, argument, n.c(), C.uint32_t(flags))
}

func cGoLoop(s Symbol, pool unsafe.Pointer, kernel handle, n Numbers, flags uint32) {
	C.gopool_go_loop(loaded[s], C.int(s), pool, C.uintptr_t(kernel), n.c(), C.uint32_t(flags))
}

func cThreadsCountInLoop(pool unsafe.Pointer, items int) int {
	return int(C.gopool_threads_count_in_loop(loaded[Parallelize1D], loaded[symGetThreadsCount], pool, C.size_t(items)))
}

// cEndSpinning is for a pool on an executor.
func cEndSpinning(pool unsafe.Pointer) {
	C.gopool_empty_loop(loaded[Parallelize1D], pool, C.GOPOOL_DONT_SPIN_WORKERS)
}

// cClearFlags first restores the count, since a pool of one thread ignores a loop's flags.
func cClearFlags(pool unsafe.Pointer, threads int) {
	if Has(SetThreadsCount) {
		C.gopool_set_threads_count(loaded[SetThreadsCount], pool, C.size_t(threads))
	}
	C.gopool_empty_loop(loaded[Parallelize1D], pool, 0)
}

func cDriverStart(pool unsafe.Pointer, threads int, entry handle) (unsafe.Pointer, error) {
	var driver *C.struct_gopool_driver
	var flags C.uint32_t
	if threads > runtime.NumCPU() { // threads that spun in C would keep the others from getting there
		flags = C.GOPOOL_YIELD_WORKERS
	}
	code := C.gopool_driver_start(&driver, C.struct_gopool_drive{
		parallelize_1d: loaded[Parallelize1D], set_threads_count: loaded[SetThreadsCount],
		pool: pool, threads: C.size_t(threads), flags: flags, entry: C.uintptr_t(entry),
	})
	return unsafe.Pointer(driver), errno(code)
}

func cDriverWant(driver unsafe.Pointer, term Term, letOthersIn bool) {
	C.gopool_driver_want((*C.struct_gopool_driver)(driver), C.uintptr_t(term), C.bool(letOthersIn))
}

func cDriverHandOver(driver unsafe.Pointer, term Term) {
	C.gopool_driver_hand_over((*C.struct_gopool_driver)(driver), C.uintptr_t(term))
}

func cDriverQuietAfter(driver unsafe.Pointer, delay time.Duration) {
	C.gopool_driver_quiet_after((*C.struct_gopool_driver)(driver), C.int64_t(delay))
}

func cDriverStop(driver unsafe.Pointer) { C.gopool_driver_stop((*C.struct_gopool_driver)(driver)) }

func forTrial() C.struct_gopool_trial {
	return C.struct_gopool_trial{create_v2: loaded[symCreateV2], parallelize_1d: loaded[Parallelize1D], destroy: loaded[symDestroy]}
}

func cOwnsThreads(poolOfTwo unsafe.Pointer) bool {
	return bool(C.gopool_owns_threads(forTrial(), poolOfTwo))
}
func cTryExecutor() error   { return errno(C.gopool_try_executor(forTrial())) }
func cExecutorPassed() bool { return bool(C.gopool_executor_passed()) }

func cStartThread(entry handle) (uintptr, error) {
	var thread C.uintptr_t
	code := C.gopool_start_thread(&thread, C.uintptr_t(entry))
	return uintptr(thread), errno(code)
}

func cJoinThread(thread uintptr)   { C.gopool_join_thread(C.uintptr_t(thread)) }
func cTryThreads(count int) error  { return errno(C.gopool_try_threads(C.size_t(count))) }
func cStartPlaceholders(count int) { C.gopool_start_placeholders(C.size_t(count)) }
func cStartProbe() error           { return errno(C.gopool_start_probe()) }
func cRaisePreemptionSignal()      { C.gopool_raise_preemption_signal() }

func errno(code C.int) error {
	if code == 0 {
		return nil
	}
	return syscall.Errno(code)
}
