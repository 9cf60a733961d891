package cpthreadpool

import (
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Flags are those of pthreadpool_parallelize_1d.
type Flags uint32

const (
	// DisableDenormals flushes denormal numbers to zero during the loop.
	DisableDenormals Flags = 1
	// YieldWorkers puts the workers to sleep after the loop. The Google fork
	// ignores it.
	YieldWorkers Flags = 2
)

// Pool is a pthreadpool_t. A nil or destroyed Pool is NULL, on which the
// library runs loops serially.
//
// Each method costs a cgo call. A loop with a Go kernel also costs a few allocations, and a
// call from C into Go for every tile.
type Pool struct{ handle unsafe.Pointer }

// Create calls pthreadpool_create. The count includes the caller. A count of 0 means
// GOMAXPROCS, whereas in C it means every CPU of the machine, usable or not.
func Create(threads int) (*Pool, error) {
	threads, err := shape.PoolSize(threads)
	if err != nil {
		return nil, err
	}
	if err := Load(); err != nil {
		return nil, err
	}
	handle, err := binding.Create(threads)
	if err != nil {
		return nil, err
	}
	return &Pool{handle}, nil
}

// FromHandle returns the Pool for a pthreadpool_t that came from elsewhere,
// such as the parent package's Lend. It panics with an error if given the result of
// legacyabi.Handle, which only stands in for a pthreadpool_t.
func FromHandle(handle unsafe.Pointer) *Pool {
	if err := binding.CheckHandle(handle); err != nil {
		panic(err)
	}
	return &Pool{handle}
}

// Handle returns the pthreadpool_t.
func (p *Pool) Handle() unsafe.Pointer {
	if p == nil {
		return nil
	}
	return p.handle
}

// ThreadsCount calls pthreadpool_get_threads_count.
func (p *Pool) ThreadsCount() int {
	if p.Handle() == nil || Load() != nil {
		return 1
	}
	return binding.ThreadsCount(p.handle)
}

// Destroy calls pthreadpool_destroy.
func (p *Pool) Destroy() {
	if p.Handle() != nil && Load() == nil {
		binding.Destroy(p.handle)
		p.handle = nil
	}
}
