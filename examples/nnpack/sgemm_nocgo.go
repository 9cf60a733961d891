//go:build !cgo

package main

import (
	"errors"
	"fmt"
)

// NewVectorSGEMM always fails in this build, because its microkernel needs cgo.
func NewVectorSGEMM(_, _, _ int) (*SGEMM, error) {
	return nil, fmt.Errorf("the C microkernel needs cgo; use NewSGEMM: %w", errors.ErrUnsupported)
}
