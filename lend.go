package pthreadpool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Lend calls use with the pool's pthreadpool_t, for C libraries such as XNNPACK to run
// their loops on. Workers finish the blocks of tiles that they are in before they join a
// C loop, and go back to their Go loops afterwards. A Go loop that starts meanwhile runs in
// order on its caller, and workers join it once no Lend is left.
//
// The workers move to C and back. That costs 50 µs or more, so put a run of C calls in
// one Lend. On Google's fork of the library, [WithExecutor] or hooks keep them in Go, and
// Lend costs a few microseconds.
//
// On Google's fork, calls of Lend take turns, also through pools that share the handle: one
// borrower's loop changes the thread count by which another sizes its memory. On older libraries
// several overlap. On any, one borrower must not wait for another. A call that waits holds no thread.
//
// A Lend inside another Lend of the pool, or in one of its tiles, takes no turn. Neither does a
// call from a thread that C created, if the pool is wrapped or one loan has lasted a second.
//
// The handle stays the same until [Pool.Close], so C code may keep it, but must not
// destroy it. A pool that was ever lent is freed only by Close. Never use the handle
// inside one of this pool's kernels: that deadlocks. Do not lower its thread count with
// pthreadpool_set_threads_count: the fork's _dynamic loops then lose or repeat tiles. Make a
// smaller pool with [WithThreads].
//
// A C loop outside Lend works, but may wait until the workers next leave Go. They do once
// idle, and otherwise every 10 ms, or every few blocks if those take longer, unless they
// are kept waiting for Go's processors. If the pool keeps them in Go, it starts at once, but
// may run up to 10 ms without their help. Lend may wait for such a loop in turn, so its
// tiles must not call Lend or Close, nor wait for a goroutine that does.
//
// Lend fails on a closed pool, and with an error that wraps [errors.ErrUnsupported] unless
// the engine is [EngineNative]. It also fails where it would wait for itself: inside this
// pool's own kernel, however deep, or inside one that keeps the workers from moving to C.
func (p *Pool) Lend(use func(handle unsafe.Pointer)) error {
	if use == nil {
		return errors.New("pthreadpool: use is nil")
	}
	return p.inner().Lend(use)
}

// Wrap runs Go loops on the threads of a pthreadpool_t that C code created, with the copy
// of the library that cpthreadpool.Load finds. It starts one thread, which mostly sleeps.
//
// The owner may go on using the handle between Go loops, on the terms of a handle kept
// from [Pool.Lend]; doing so inside Lend spares it the wait. It may destroy the handle
// once [Pool.Close] has returned, unless that was called where it finishes later. Close
// never destroys it. To Lend and Close, the pools that share a handle are one pool.
//
// That thread uses the handle until Close. So if the handle has an executor, C code must
// not call pthreadpool_release_executor_threads before then; see [WithExecutor].
//
// The Google fork reports fewer threads during a loop of few items, so there Wrap waits
// for the owner's loop to end. Inside a call from C, which may be a tile of that loop, it
// takes the count that is reported.
//
// The threads remain the owner's, so options that would create, count or change them
// are errors.
func Wrap(handle unsafe.Pointer, options ...Option) (*Pool, error) {
	if handle == nil {
		return nil, errors.New("pthreadpool: handle is nil; a nil *Pool runs loops serially, as C does on NULL")
	}
	if err := cmp.Or(clib.CheckHandle(handle), clib.Load()); err != nil {
		return nil, err
	}
	cPool := clib.Adopt(handle)
	c, err := configureWrapped(cPool.Threads(), options)
	if err != nil {
		cPool.Release()
		return nil, err
	}
	var p *pool.Pool
	bubble.Outside(func() { p, err = pool.OnCPool(c.forScheduler(), cPool, c.setup, true) })
	return (*Pool)(p), err
}

func configureWrapped(threads int, options []Option) (*config, error) {
	if _, err := shape.PoolSize(threads); err != nil {
		return nil, err
	}
	orHandles := func(c *config) error {
		c.threads = cmp.Or(c.threads, threads)
		return nil
	}
	c, err := configure(slices.Concat(options, []Option{orHandles}))
	switch {
	case err != nil:
		return nil, err
	case c.engine == EngineGo:
		return nil, errors.New("pthreadpool: Wrap runs on the C pool's threads, so it cannot take EngineGo")
	case c.executor || c.hooks.Create != nil || !c.setup.Empty():
		return nil, errors.New("pthreadpool: Wrap takes no executor, thread hooks, callbacks, names or affinity: " +
			"the threads belong to the handle's owner")
	case c.threads != threads:
		return nil, fmt.Errorf("pthreadpool: WithThreads(%d) differs from the handle's %d threads; use SetActiveThreads",
			c.threads, threads)
	}
	return c, nil
}
