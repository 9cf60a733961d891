package contend

import (
	"fmt"
	"unsafe" // a pthreadpool_t is a C pointer

	"github.com/pthreadpool/pthreadpool/bench/work"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/dropin" // lets the libraries run on a handle
)

// operator is a layer of a C library. It runs on the given pthreadpool_t, or serially if that is nil.
type operator func(handle unsafe.Pointer)

// operators has the operator for each loop whose shape is one.
type operators map[*work.Kernels]operator

// The files for the two libraries set these, if the build has their tags.
var newXNNPACKOperator, newNNPACKOperator func(*work.Kernels) (operator, error)

func newOperators(kernels []work.Kernels) (operators, error) {
	all := operators{}
	for n := range kernels {
		k := &kernels[n]
		if !k.IsOperator() {
			continue
		}
		newOperator, library := newXNNPACKOperator, "XNNPACK (libxnnpack-dev)"
		if k.IsNNPACK() {
			newOperator, library = newNNPACKOperator, "NNPACK (make bench-nnpack)"
		}
		if newOperator == nil {
			return nil, fmt.Errorf("%w %s", ErrLacking, library)
		}
		var err error
		all[k], err = newOperator(k)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
