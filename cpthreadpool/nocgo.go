//go:build !cgo || !unix

package cpthreadpool

import (
	"errors"
	"fmt"
	"unsafe" // for the signatures of cgo.go
)

// Load fails with this, so no pool exists on which the rest could be called.
var errUnsupportedBuild = fmt.Errorf("pthreadpool: the C library needs a Unix program built with cgo: "+
	"build with CGO_ENABLED=1 and a C compiler, and %s (%w)", installAdvice, errors.ErrUnsupported)

func cLinked(symbol) unsafe.Pointer                          { return nil }
func cOpen(string, bool) (unsafe.Pointer, error)             { return nil, errUnsupportedBuild }
func cLookup(unsafe.Pointer, string) unsafe.Pointer          { return nil }
func cClose(unsafe.Pointer)                                  {}
func cFileOf(unsafe.Pointer) string                          { return "" }
func cCreate(int) unsafe.Pointer                             { return nil }
func cCreateV2(handle, int) unsafe.Pointer                   { return nil }
func cDestroy(unsafe.Pointer)                                {}
func cGetThreadsCount(unsafe.Pointer) int                    { return 1 }
func cSetThreadsCount(unsafe.Pointer, int)                   {}
func cLoop(symbol, unsafe.Pointer, CKernel, numbers, Flags)  {}
func cGoLoop(symbol, unsafe.Pointer, handle, numbers, Flags) {}
func cEnter(unsafe.Pointer, handle, int, Flags)              {}
func cQuiet(unsafe.Pointer)                                  {}
func cTryThreads(int) error                                  { return errUnsupportedBuild }
func cStartProbe() error                                     { return errUnsupportedBuild }
func cLearnCallback()                                        {}
func cRaisePreemptionSignal()                                {}
func cSleep(uint)                                            {}
