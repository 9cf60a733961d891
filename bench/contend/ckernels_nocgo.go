//go:build !cgo

package contend

import (
	"fmt"

	pp "github.com/pthreadpool/pthreadpool"
)

var errNoCgo = fmt.Errorf("%w cgo", ErrLacking)

func checksumInC(run func()) uint64 {
	run()
	return 0
}

func allInC(int, operators) (runner, error) { return runner{}, errNoCgo }

func withCKernels(r runner, _ *pp.Pool, _ nameParts) (runner, error) {
	r.close()
	return runner{}, errNoCgo
}
