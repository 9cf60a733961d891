//go:build !cgo || !unix

package binding

import (
	"unsafe" // for the signatures of the build with cgo

	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// Create is never called in this build, in which the library does not load.
func Create(int) (unsafe.Pointer, error) { return nil, loader.Load() }

// Destroy is never called in this build.
func Destroy(unsafe.Pointer) {}

// ThreadsCount is never called in this build.
func ThreadsCount(unsafe.Pointer) int { return 1 }

// RunCLoop is never called in this build.
func RunCLoop(_ loader.Symbol, _, _, _ unsafe.Pointer, _ Numbers, _ uint32) {}

// RunGoLoop is never called in this build.
func RunGoLoop(loader.Symbol, unsafe.Pointer, func(Numbers), Numbers, uint32) {}
