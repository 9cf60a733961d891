//go:build cgo && unix

package binding

// #include "loops.h"
import "C"

import (
	"unsafe" // pools, C kernels and their arguments are C pointers

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/keys"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

var prototypes = [...]C.int{
	loader.Parallelize1D:  C.GOPOOL_1_NUMBER_AND_FLAGS,
	loader.Compute1D:      C.GOPOOL_1_NUMBER,
	loader.Compute1DTiled: C.GOPOOL_2_NUMBERS,
	loader.Compute2D:      C.GOPOOL_2_NUMBERS,
	loader.Compute2DTiled: C.GOPOOL_4_NUMBERS,
	loader.Compute3DTiled: C.GOPOOL_6_NUMBERS,
	loader.Compute4DTiled: C.GOPOOL_8_NUMBERS,
}

func (n Numbers) toC() (converted C.struct_gopool_numbers) {
	for at, value := range n {
		converted.at[at] = C.size_t(value)
	}
	return converted
}

// RunCLoop calls one of the library's loops with a C kernel. Only Parallelize1D uses the flags.
func RunCLoop(loop loader.Symbol, handle, kernel, argument unsafe.Pointer, n Numbers, flags uint32) {
	C.gopool_c_loop(loader.Address(loop), prototypes[loop], handle, kernel, argument, n.toC(), C.uint32_t(flags))
}

var goKernels = keys.NewTable[func(tile Numbers)]()

// RunGoLoop is RunCLoop with a Go kernel, which must not panic.
func RunGoLoop(loop loader.Symbol, handle unsafe.Pointer, kernel func(tile Numbers), n Numbers, flags uint32) {
	key := goKernels.Insert(kernel)
	defer goKernels.Remove(key)
	C.gopool_go_loop(loader.Address(loop), prototypes[loop], handle, C.uintptr_t(key), n.toC(), C.uint32_t(flags))
	cthread.BoundStall()
}

//export gopoolRunTile
func gopoolRunTile(key C.uintptr_t, tile C.struct_gopool_numbers) {
	kernel, ok := goKernels.Lookup(keys.Key(key))
	if !ok {
		return // C has run a tile after its loop returned, and the kernel is gone
	}
	var n Numbers
	for at, value := range tile.at {
		n[at] = int(value)
	}
	kernel(n)
}
