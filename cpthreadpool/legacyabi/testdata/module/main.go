// Module is a user's program, which the tests copy into a module of its own.
package main

// #cgo CPPFLAGS: -DUSE_INTERNAL_PTHREADPOOL_IMPL
// #include <pthreadpool.h>
// long sum_as_nnpack(pthreadpool_t pool);
// long sum_as_qnnpack(pthreadpool_t pool);
import "C"

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func main() {
	pool := pthreadpool.Default()
	handle := C.pthreadpool_t(legacyabi.Handle(pool))
	fmt.Println(C.sum_as_nnpack(handle), C.sum_as_qnnpack(handle), pool.Stats().Loops)
}
