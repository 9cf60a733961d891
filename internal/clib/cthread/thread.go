//go:build cgo && unix

package cthread

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread

#include "cthread.h"
*/
import "C"

import (
	"fmt"
	"sync"
	"syscall"
)

// Current returns the pthread_t of a goroutine that C has called, or that is locked to its thread.
func Current() uintptr { return uintptr(C.gopool_current_thread()) }

// CheckRoom returns an error if the system refuses count more threads at once.
func CheckRoom(count int) error {
	errno := C.gopool_check_room(C.size_t(count))
	if errno != 0 {
		return fmt.Errorf("pthreadpool: the system refused %d more threads: %w; "+
			"ask for fewer, or raise the limits on processes and memory", count, syscall.Errno(errno))
	}
	return nil
}

// OnPlainThread runs work that starts threads on a new goroutine, and waits for it. A thread
// inherits its creator's floating-point mode and affinity, and the calling thread may have
// changed both in order to run a kernel.
func OnPlainThread(work func()) {
	var fresh sync.WaitGroup
	fresh.Go(work)
	fresh.Wait()
}

// RestorePreemption must be called by a thread that C created, each time that it enters Go
// to run kernels. A preemption signal that reaches such a thread outside Go is dropped, but
// the runtime still counts it as pending, and so never sends another. This raises one
// inside Go, which clears the count.
func RestorePreemption() { C.gopool_raise_preemption_signal() }
