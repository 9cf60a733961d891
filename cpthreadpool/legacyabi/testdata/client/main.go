// Client runs C that was written for caffe2. Its argument names the scenario.
package main

// #cgo CFLAGS: -I${SRCDIR}/../.. -DUSE_INTERNAL_PTHREADPOOL_IMPL
// #include "kernels.h"
import "C"

import (
	"log"
	"os"
	"unsafe" // the handle is a C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func main() {
	switch os.Args[1] {
	case "null":
		C.run_all(nil)
	case "created":
		C.run_on_own_pool()
	case "handle":
		C.run_all(legacyabi.Handle(pthreadpool.LegacyCreate(3)))
	case "lent":
		if err := pthreadpool.LegacyCreate(3).Lend(func(handle unsafe.Pointer) { C.run_all(handle) }); err != nil {
			log.Fatal(err)
		}
	case "zero tile":
		C.run_zero_tile()
	case "overflow":
		C.run_overflow()
	}
}
