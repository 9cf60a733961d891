//go:build xnnpack && cgo

package xnn

/*
#cgo LDFLAGS: -lXNNPACK
#include <stdlib.h>
#include <xnnpack.h>
*/
import "C"

import (
	"fmt"
	"sync"
	"unsafe" // for slices of C memory

	"github.com/pthreadpool/pthreadpool"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/dropin" // lets XNNPACK run on a handle
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

// Operator is an XNNPACK operator with its buffers. It serves one Run at a time.
type Operator struct {
	// Input and Output are C memory, because XNNPACK keeps pointers to them
	// between calls. Fill and read them, but do not replace them or use them
	// after Close.
	Input, Output []float32

	op    C.xnn_operator_t
	setup setupFunc
}

type setupFunc func(op C.xnn_operator_t, input, output *C.float, pool C.pthreadpool_t) C.enum_xnn_status

var initialize = sync.OnceValue(func() error { return check("initialization", C.xnn_initialize(nil)) })

func newOperator(inputLen, outputLen int, create func(*C.xnn_operator_t) C.enum_xnn_status, setup setupFunc) (*Operator, error) {
	if err := initialize(); err != nil {
		return nil, err
	}
	var op C.xnn_operator_t
	if err := check("creation", create(&op)); err != nil {
		return nil, err
	}
	return &Operator{Input: allocate(inputLen), Output: allocate(outputLen), op: op, setup: setup}, nil
}

// Run computes Output from Input, serially on a nil pool.
func (o *Operator) Run(goPool *pthreadpool.Pool) error {
	// XNNPACK's setup chooses tile sizes for the pool's thread count. Repeating it is cheap.
	pool := C.pthreadpool_t(legacyabi.ConcurrentHandle(goPool))
	if err := check("setup", o.setup(o.op, floats(o.Input), floats(o.Output), pool)); err != nil {
		return err
	}
	return check("run", C.xnn_run_operator(o.op, pool))
}

// Close frees the operator and its buffers.
func (o *Operator) Close() {
	C.xnn_delete_operator(o.op)
	C.free(unsafe.Pointer(floats(o.Input)))
	C.free(unsafe.Pointer(floats(o.Output)))
}

// allocate returns n zeros in C memory, with spare bytes after them because XNNPACK reads past the
// end of its buffers.
func allocate(n int) []float32 {
	values := unsafe.Slice((*float32)(C.malloc(C.size_t(4*n+C.XNN_EXTRA_BYTES))), n)
	clear(values)
	return values
}

func floats(values []float32) *C.float { return (*C.float)(&values[0]) }

func check(step string, status C.enum_xnn_status) error {
	if status != C.xnn_status_success {
		return fmt.Errorf("xnn: XNNPACK's %s failed with xnn_status %d", step, status)
	}
	return nil
}
