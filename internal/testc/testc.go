//go:build linux && cgo

// Package testc has the C code that tests need, since test files cannot use cgo.
package testc

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread -ldl
#cgo nocallback testc_count
#include <stdlib.h>
#include "testc.h"
*/
import "C"

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"syscall"
	"unsafe" // the kernels and their arguments are C's

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// ThreadsOf runs a C loop in which every thread of pool waits for all the others. It returns the
// ids of those threads, except for the caller's.
func ThreadsOf(pool *cpthreadpool.Pool) (ids []int) {
	meeting := C.struct_testc_meeting{expected: C.int(pool.ThreadsCount())}
	err := pool.Compute1DC(pool.ThreadsCount(), cpthreadpool.CKernel{Function: C.testc_meet, Argument: unsafe.Pointer(&meeting)})
	if err != nil {
		panic(err)
	}
	for _, id := range meeting.ids[1:pool.ThreadsCount()] { // the caller has the first item
		ids = append(ids, int(id))
	}
	return ids
}

// Record calls loop with a C kernel that takes the given number of size_t parameters. It returns
// the arguments of every call of that kernel.
func Record(parameters int, loop func(kernel cpthreadpool.CKernel)) (calls [][8]int) {
	log := (*C.struct_testc_log)(C.calloc(1, C.sizeof_struct_testc_log))
	defer C.free(unsafe.Pointer(log))
	loop(cpthreadpool.CKernel{Function: C.testc_recorder(C.int(parameters)), Argument: unsafe.Pointer(log)})
	for _, recorded := range log.calls[:log.count] {
		var call [8]int
		for n, value := range recorded {
			call[n] = int(value)
		}
		calls = append(calls, call)
	}
	return calls
}

// Thread is a pthread that C created.
type Thread struct{ id C.pthread_t }

// StartThread calls run on a new pthread with a stack of the given size.
func StartThread(stackSize int, run func()) (*Thread, error) {
	thread, key := &Thread{}, cgo.NewHandle(run)
	code := C.testc_start(&thread.id, C.size_t(stackSize), C.uintptr_t(key))
	if code != 0 {
		key.Delete()
		return nil, fmt.Errorf("pthread_create: %w", syscall.Errno(code))
	}
	return thread, nil
}

// CallBack calls run from C, on the calling goroutine.
func CallBack(run func()) { C.testc_call_back(C.uintptr_t(cgo.NewHandle(run))) }

//export testcRun
func testcRun(key C.uintptr_t) {
	defer cgo.Handle(key).Delete()
	cgo.Handle(key).Value().(func())()
}

// Join waits for the thread's end.
func (t *Thread) Join() { C.pthread_join(t.id, nil) }

// StackSize returns the size of the calling thread's stack.
func StackSize() int { return int(C.testc_stack_size()) }

// BlockPreemptionSignal blocks SIGURG, which Go uses for preemption, on the calling thread. The
// signal is unblocked when the thread next runs a tile of ThreadsOf.
func BlockPreemptionSignal() { C.testc_mask_sigurg(C.SIG_BLOCK) }

// PreemptionSignalPending reports whether a blocked SIGURG is waiting for the calling thread.
func PreemptionSignalPending() bool { return C.testc_sigurg_pending() != 0 }

// SetThreadsCount calls the Google fork's pthreadpool_set_threads_count.
func SetThreadsCount(pool unsafe.Pointer, threads int) {
	C.testc_set_threads_count(loader.Address(loader.SetThreadsCount), pool, C.size_t(threads))
}

// ReleaseExecutorThreads calls the Google fork's pthreadpool_release_executor_threads.
func ReleaseExecutorThreads(pool unsafe.Pointer) {
	library := C.CString(cpthreadpool.Path())
	defer C.free(unsafe.Pointer(library))
	C.testc_release_executor_threads(library, pool)
}

// Count runs a C loop, and returns how many items ran. Its C function is marked nocallback, so the
// program crashes if the loop calls Go on the calling thread.
func Count(pool unsafe.Pointer, items int) int { return int(C.testc_count(counting(pool, items))) }

// CountOnNewThread runs the same loop as Count, from a new thread that C creates.
func CountOnNewThread(pool unsafe.Pointer, items int) int {
	return int(C.testc_count_on_new_thread(counting(pool, items)))
}

func counting(pool unsafe.Pointer, items int) C.struct_testc_count {
	return C.struct_testc_count{compute_1d: loader.Address(loader.Compute1D), pool: pool, items: C.size_t(items)}
}

// AddFramesOfC makes Go's stack traces show frames of C, as a program with a C unwinder does.
func AddFramesOfC() { runtime.SetCgoTraceback(0, C.testc_traceback, C.testc_context, nil) }
