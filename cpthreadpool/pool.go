package cpthreadpool

import (
	"errors"
	"fmt"
	"sync"
	"unsafe" // a pthreadpool_t is an opaque C pointer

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
type Pool struct{ handle unsafe.Pointer }

var errNoMemory = errors.New("pthreadpool: the C library could not allocate a pool")

// Create calls pthreadpool_create. The count includes the caller; 0 is
// GOMAXPROCS, where C would take every CPU of the machine, usable or not.
func Create(threads int) (*Pool, error) {
	threads, err := shape.PoolSize(threads)
	if err != nil {
		return nil, err
	}
	if err := Load(); err != nil {
		return nil, err
	}
	// New threads inherit the floating-point mode and affinity of their creator,
	// which may be running a kernel. A fresh goroutine has an ordinary thread.
	var pool *Pool
	var creator sync.WaitGroup
	creator.Go(func() { pool, err = create(threads) })
	creator.Wait()
	return pool, err
}

func create(threads int) (*Pool, error) {
	// The library ignores a failed pthread_create, and may then wait forever.
	if err := cTryThreads(threads - 1); err != nil {
		return nil, fmt.Errorf("pthreadpool: the system refused %d more threads: %w; "+
			"ask for fewer, or raise the limits on processes and memory", threads-1, err)
	}
	handle := cCreate(threads)
	if handle == nil {
		return nil, errNoMemory
	}
	return &Pool{handle}, nil
}

// FromHandle returns the Pool for a pthreadpool_t that came from elsewhere,
// such as the parent package's Lend.
func FromHandle(handle unsafe.Pointer) *Pool { return &Pool{handle} }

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
	return cGetThreadsCount(p.handle)
}

// Destroy calls pthreadpool_destroy.
func (p *Pool) Destroy() {
	if p.Handle() != nil && Load() == nil {
		cDestroy(p.handle)
		p.handle = nil
	}
}
