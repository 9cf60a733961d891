//go:build !cgo

package operators

import (
	"errors"
	"fmt"
)

// NewSGEMMWithC always fails in this build, because its microkernel needs cgo.
func NewSGEMMWithC(_, _, _ int) (*SGEMM, error) {
	return nil, fmt.Errorf("the C microkernel needs cgo; use NewSGEMM: %w", errors.ErrUnsupported)
}
