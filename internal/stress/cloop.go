//go:build unix

package stress

/*
#cgo CFLAGS: -I${SRCDIR}/../../cpthreadpool/legacyabi
#include "legacy_pthreadpool.h"
extern void stressTile(void* kernel, size_t i);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe" // C passes the kernel's handle on as a void*

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

// loopFromC starts a loop as an unported kernel does. A test file cannot use cgo.
func loopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	handle := cgo.NewHandle(kernel)
	defer handle.Delete()
	C.legacy_pthreadpool_compute_1d(C.legacy_pthreadpool_t(legacyabi.Handle(pool)),
		C.legacy_pthreadpool_function_1d_t(C.stressTile), unsafe.Pointer(&handle), C.size_t(items))
}

//export stressTile
func stressTile(kernel unsafe.Pointer, i C.size_t) { (*cgo.Handle)(kernel).Value().(func(int))(int(i)) }
