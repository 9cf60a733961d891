package threads

import (
	"errors"
	"fmt"
	"sync"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Source is where a scheduler's workers come from.
type Source interface {
	// Borrow makes the C pool free for C code until Return. Loans may overlap.
	Borrow() (handle unsafe.Pointer, err error)
	Return()
	// Close waits for loans to end, and for the workers. Call it once.
	Close() error
}

// The errors of Borrow.
var (
	ErrNoCPool = fmt.Errorf("pthreadpool: only a pool on the native engine has a C pool to lend: %w", errors.ErrUnsupported)
	errClosed  = errors.New("pthreadpool: the pool is closed")
)

// crewSource serves a scheduler with a Crew, which may also run the tasks of a
// C pool that has no threads of its own.
type crewSource struct {
	crew *Crew
	pool bridge.Pool // nil on the Go engine

	mu     sync.Mutex
	closed bool
	loans  sync.WaitGroup
}

// FromCrew serves s with threads from hooks, or with goroutines if those are
// zero. With native, a C pool runs its loops on the same threads.
func FromCrew(s *sched.Scheduler, hooks Hooks, setup Setup, native bool) (Source, error) {
	shift := s.Begin(0)
	crew, err := StartCrew(s.Threads(), hooks, setup, shift.Serve, shift.End)
	if err != nil {
		return nil, err
	}
	source := &crewSource{crew: crew}
	if native {
		if source.pool, err = bridge.C.CreateOnExecutor(s.Threads(), s.Post); err != nil {
			return nil, errors.Join(err, crew.Stop())
		}
	}
	return source, nil
}

func (c *crewSource) Borrow() (unsafe.Pointer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.pool == nil:
		return nil, ErrNoCPool
	case c.closed:
		return nil, errClosed
	}
	c.loans.Add(1)
	return c.pool.Handle(), nil
}

func (c *crewSource) Return() { c.loans.Done() }

func (c *crewSource) Close() error {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.loans.Wait()
	if c.pool == nil {
		return c.crew.Stop()
	}
	stop := func() error {
		c.pool.Destroy() // waits for the tasks that it posted, so the crew must outlast it
		return c.crew.Stop()
	}
	if c.crew.heldBack() {
		go func() { _ = stop() }() // nobody is left to tell
		return nil
	}
	return stop()
}
