// Cxx runs C++ that uses caffe2::WithCastToNewThreadPool.
package main

// #cgo CPPFLAGS: -I${SRCDIR}/../..
// int count_with_our_header(void *pool);
// int count_with_own_declarations(void *pool);
import "C"

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func main() {
	handle := legacyabi.Handle(pthreadpool.Default())
	fmt.Println(C.count_with_our_header(handle), C.count_with_own_declarations(handle))
}
