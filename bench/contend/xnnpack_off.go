//go:build !xnnpack || !cgo

package contend

import (
	"fmt"

	pp "github.com/pthreadpool/pthreadpool"
)

func xnnOperator(string, layer, *pp.Pool) (func() error, error) {
	return nil, fmt.Errorf("%w XNNPACK (libxnnpack-dev)", ErrLacking)
}
