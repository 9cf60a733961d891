package contend

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

func newCPool(threads int) (*cpthreadpool.Pool, error) {
	if err := cpthreadpool.Load(); err != nil {
		return nil, fmt.Errorf("%w the C library", ErrLacking)
	}
	return cpthreadpool.Create(threads)
}
