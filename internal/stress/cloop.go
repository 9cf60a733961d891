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
	"unsafe" // C takes the pool and the kernel's argument as void pointers

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func legacyLoopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	loopFromC(legacyabi.Handle(pool), items, kernel)
}

func concurrentLoopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	loopFromC(legacyabi.ConcurrentHandle(pool), items, kernel)
}

// loopFromC starts a loop as an unported C kernel does. It is in this file because a test file
// cannot use cgo.
func loopFromC(handle unsafe.Pointer, items int, kernel func(i int)) {
	key := cgo.NewHandle(kernel)
	defer key.Delete()
	C.legacy_pthreadpool_compute_1d(C.legacy_pthreadpool_t(handle),
		C.legacy_pthreadpool_function_1d_t(C.stressTile), unsafe.Pointer(&key), C.size_t(items))
}

//export stressTile
func stressTile(key unsafe.Pointer, i C.size_t) {
	kernel := (*cgo.Handle)(key).Value().(func(int))
	kernel(int(i))
}
