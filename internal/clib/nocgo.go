//go:build !cgo || !unix

package clib

import (
	"errors"
	"fmt"
	"time"
	"unsafe" // for the signatures of cgo.go
)

// Load fails with this, so no pool exists on which the rest could be called.
var errUnsupportedBuild = fmt.Errorf("pthreadpool: the C library needs a Unix program built with cgo: "+
	"build with CGO_ENABLED=1 and a C compiler, and %s (%w)", installAdvice, errors.ErrUnsupported)

// DestroyHandle is never called in this build.
func DestroyHandle(unsafe.Pointer) {}

// ThreadsCount is never called in this build.
func ThreadsCount(unsafe.Pointer) int { return 1 }

// RunCLoop is never called in this build.
func RunCLoop(_ Symbol, _, _, _ unsafe.Pointer, _ Numbers, _ uint32) {}

const linkedByTag = false

func cIsStatic() bool                                         { return false }
func cLoads() uint64                                          { return 0 }
func cLoadedFiles() []string                                  { return nil }
func cOwnsThreads(unsafe.Pointer) bool                        { return false }
func cTryExecutor() error                                     { return errUnsupportedBuild }
func cExecutorPassed() bool                                   { return false }
func cLinked(Symbol) unsafe.Pointer                           { return nil }
func cOpen(string, bool) (unsafe.Pointer, error)              { return nil, errUnsupportedBuild }
func cLookup(unsafe.Pointer, string) unsafe.Pointer           { return nil }
func cClose(unsafe.Pointer)                                   {}
func cFileOf(unsafe.Pointer) string                           { return "" }
func cCreate(int) unsafe.Pointer                              { return nil }
func cReadTask(int) func()                                    { return nil }
func cCreateV2(*inbox, int) unsafe.Pointer                    { return nil }
func cGoLoop(Symbol, unsafe.Pointer, handle, Numbers, uint32) {}
func cThreadsCountInLoop(unsafe.Pointer, int) int             { return 1 }
func cDriverStart(unsafe.Pointer, int, handle) (unsafe.Pointer, error) {
	return nil, errUnsupportedBuild
}
func cEndSpinning(unsafe.Pointer)                     {}
func cClearFlags(unsafe.Pointer, int)                 {}
func cDriverWant(unsafe.Pointer, Term, bool)          {}
func cDriverHandOver(unsafe.Pointer, Term)            {}
func cDriverQuietAfter(unsafe.Pointer, time.Duration) {}
func cDriverStop(unsafe.Pointer)                      {}
func cStartThread(handle) (uintptr, error)            { return 0, errUnsupportedBuild }
func cJoinThread(uintptr)                             {}
func cTryThreads(int) error                           { return errUnsupportedBuild }
func cStartPlaceholders(int)                          {}
func cStartProbe() error                              { return errUnsupportedBuild }
func cRaisePreemptionSignal()                         {}
