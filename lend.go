package pthreadpool

import (
	"errors"
	"fmt"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/shape"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Lend calls use with the pool's pthreadpool_t, for C libraries such as XNNPACK
// to run their loops on. Workers first finish the Go loops that they are in. Go
// loops that start meanwhile run on their callers. Calls of Lend may nest and
// overlap; the C library runs one loop at a time.
//
// The handle stays the same until [Pool.Close], so C code may keep it, but must
// not destroy it. A pool that was ever lent is freed only by Close. Never use the
// handle inside a kernel: that deadlocks.
//
// A C loop outside Lend works, but waits until the workers next leave Go, which
// they do between loops at least every 10 ms, unless they are kept waiting for Go's
// processors. Go loops that closely follow a Lend wait for such a C loop in turn.
// So its tiles must not call Lend or Close, nor wait for another goroutine that
// uses the pool.
//
// Lend fails inside a kernel, on a closed pool, and with an error that wraps
// [errors.ErrUnsupported] unless the engine is [EngineNative].
func (p *Pool) Lend(use func(handle unsafe.Pointer)) error {
	switch {
	case use == nil:
		return errors.New("pthreadpool: use is nil")
	case p.Engine() != EngineNative:
		return threads.ErrNoCPool
	case callstack.Inside(callstack.Kernel | callstack.Hook):
		return errors.New("pthreadpool: Lend inside a kernel or a thread callback would wait for its own thread; " +
			"call it between loops")
	}
	if p.lendTurn.enter(callstack.Lend | callstack.CCallback) {
		defer p.lendTurn.leave()
	}
	p.loans.Add(1)
	defer p.loans.Add(-1)
	p.scheduler.Suspend()
	defer p.scheduler.Resume()
	handle, err := p.workers.source.Borrow()
	if err != nil {
		return err
	}
	defer p.workers.source.Return()
	p.everLent.Do(p.cleanup.Stop)
	callstack.AsLend(func() { use(handle) })
	return nil
}

// Wrap runs Go loops on the threads of a pthreadpool_t that C code created,
// with the copy of the library that [cpthreadpool.Load] finds.
//
// The owner may go on using the handle between Go loops, on the terms of a
// handle kept from [Pool.Lend]; doing so inside Lend spares it the wait. It may
// destroy the handle once [Pool.Close] has returned, unless that was called from
// inside this pool's own loop or Lend. Close never destroys it.
//
// The threads remain the owner's, so options that would create, count or change
// them are errors.
func Wrap(handle unsafe.Pointer, options ...Option) (*Pool, error) {
	if handle == nil {
		return nil, errors.New("pthreadpool: handle is nil; a nil *Pool runs loops serially, as C does on NULL")
	}
	c, err := configure(options)
	if err != nil {
		return nil, err
	}
	if err := cpthreadpool.Load(); err != nil {
		return nil, err
	}
	pool := bridge.C.Adopt(handle)
	switch {
	case c.engine == EngineGo:
		return nil, errors.New("pthreadpool: Wrap runs on the C pool's threads, so it cannot take EngineGo")
	case c.hooks.Create != nil || !c.setup.Empty():
		return nil, errors.New("pthreadpool: Wrap takes no thread hooks, callbacks, names or affinity: " +
			"the threads belong to the handle's owner")
	case c.threadsGiven && c.threads != pool.Threads():
		return nil, fmt.Errorf("pthreadpool: WithThreads(%d) differs from the handle's %d threads; use SetActiveThreads",
			c.threads, pool.Threads())
	}
	if _, err := shape.PoolSize(pool.Threads()); err != nil {
		return nil, err
	}
	return c.startOn(pool, true)
}
