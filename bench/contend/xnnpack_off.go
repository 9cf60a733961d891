//go:build !xnnpack || !cgo

package contend

import (
	"fmt"
	"slices"

	"github.com/pthreadpool/pthreadpool/bench/work"
)

func newOperators(kernels []work.Kernels) (operators, error) {
	if slices.ContainsFunc(kernels, func(k work.Kernels) bool { return k.Shape == work.Depthwise }) {
		return nil, fmt.Errorf("%w XNNPACK (libxnnpack-dev)", ErrLacking)
	}
	return nil, nil
}
