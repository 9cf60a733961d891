//go:build xnnpack && cgo

package contend

import (
	"fmt"
	"unsafe" // the handle is a C pointer

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/xnn"
)

func xnnOperator(kind string, l layer, pool *pp.Pool) (run func() error, err error) {
	var operator *xnn.Operator
	if m, n, k := l.product(); kind == "xnn-sgemm" {
		operator, err = xnn.NewSGEMM(m, n, k, l.weights())
	} else {
		operator, err = xnn.NewConvolution(l.image(), l.outputs, tensor.Window{Size: 3, Stride: 1, Padding: 1}, l.weights(), l.bias())
	}
	if err != nil {
		return nil, err
	}
	copy(operator.Input, tensor.Random(3, len(operator.Input), 1))
	use := func(handle unsafe.Pointer) { check(operator.Run(handle)) }
	switch {
	case pool == nil:
		return func() error { return operator.Run(nil) }, nil
	case pool.Engine() != pp.EngineNative:
		return nil, fmt.Errorf("%w the native engine", ErrLacking)
	}
	return func() error { return pool.Lend(use) }, nil
}
