package pthreadpool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Lend calls use with a real pthreadpool_t that has the pool's threads. It is for a C library that package
// cpthreadpool/dropin cannot serve: one with a hidden copy of pthreadpool, or on another system than Linux.
//
// The workers finish the tiles that they have claimed before they join a C loop, and go back to their Go
// loops afterwards. A Go loop that starts meanwhile runs in order on its caller, and workers join it once
// every Lend has ended. Moving the workers takes tens of microseconds, so put a run of C calls in one Lend.
//
// Lend fails on a closed pool, and with an error that wraps [errors.ErrUnsupported] unless the
// engine is [EngineNative]. It also fails where it would wait for itself: inside this pool's own
// kernel, however deep, or inside another kernel that this pool's workers are waiting for.
//
// # Several borrowers
//
// One borrower must not wait for another. On Google's fork of the library, calls of Lend take
// turns, also on different pools that share the handle. They must, because a loop there changes
// the thread count by which another borrower sizes its memory. On older libraries several calls
// overlap. A call that waits holds no thread.
//
// A Lend inside another Lend of the pool, or in one of its tiles, needs no turn. A thread that C
// created may be working for the present borrower. So a call on such a thread stops waiting once
// one Lend has lasted long, today a second. On a pool from [Wrap] it does not wait at all.
//
// # Keeping the handle
//
// The handle stays the same until [Pool.Close], so C code may keep it, but must not destroy it.
// A pool that was ever lent is freed only by Close. Never use the handle inside one of this
// pool's kernels: that deadlocks. Do not lower its thread count with
// pthreadpool_set_threads_count, or the fork's _dynamic loops lose or repeat tiles. Make a
// smaller pool with [WithThreads].
//
// A C loop outside Lend works, but may be late. It waits until the workers are idle, or for about
// 10 ms if they are busy with Go loops. It waits longer if their tiles are slow, or if they
// themselves wait for Go's processors. Lend
// may have to wait for such a loop, so its tiles must not call Lend or
// Close, nor wait for a goroutine that does.
func (p *Pool) Lend(use func(handle unsafe.Pointer)) error {
	if use == nil {
		return errors.New("pthreadpool: use is nil")
	}
	return p.inner().Lend(use)
}

// Wrap runs Go loops on the threads of a pthreadpool_t that C code created, with the copy
// of the library that cpthreadpool.Load finds. It starts one thread, which mostly sleeps.
//
// The owner may go on using the handle between Go loops, by the rules for a handle that is kept
// from [Pool.Lend]. Inside Lend, its loops need not wait. It may destroy the handle once
// [Pool.Close] has returned, unless Close was called where it finishes in the background. Close
// never destroys it. For Lend and Close, all pools that share a handle count as one pool.
//
// The pool uses the handle until Close. So if the handle has an executor, C code must
// not call pthreadpool_release_executor_threads before then: it takes no lock, and corrupts a running loop.
//
// During a loop of few items, Google's fork reports too few threads. So on the fork, Wrap waits
// for the owner's loop to end before it counts them. It cannot wait inside a call from C, which
// may be a tile of that loop, and there it takes the count that is reported.
//
// The threads remain the owner's, so options that would create, count or change them
// are errors.
func Wrap(handle unsafe.Pointer, options ...Option) (*Pool, error) {
	if handle == nil {
		return nil, errors.New("pthreadpool: handle is nil; a nil *Pool runs loops serially, as C does on NULL")
	}
	if err := cmp.Or(binding.CheckHandle(handle), loader.Load()); err != nil {
		return nil, err
	}
	threads := sharing.ThreadsOf(handle)
	c, err := configureWrapped(threads, options)
	if err != nil {
		return nil, err
	}
	var p *pool.Pool
	bubble.Outside(func() { p, err = pool.OnCPool(c.forScheduler(), sharing.Adopt(handle, threads), c.setup, true) })
	return (*Pool)(p), err
}

func configureWrapped(threads int, options []Option) (*config, error) {
	if _, err := shape.PoolSize(threads); err != nil {
		return nil, err
	}
	defaultToCPool := func(c *config) error {
		c.threads = cmp.Or(c.threads, threads)
		return nil
	}
	c, err := configure(slices.Concat(options, []Option{defaultToCPool}))
	switch {
	case err != nil:
		return nil, err
	case c.engine == EngineGo:
		return nil, errors.New("pthreadpool: Wrap runs on the C pool's threads, so it cannot take EngineGo")
	case c.hooks.Create != nil || !c.setup.Empty():
		return nil, errors.New("pthreadpool: Wrap takes no thread hooks, callbacks, names or affinity: " +
			"the threads belong to the handle's owner")
	case c.threads != threads:
		return nil, fmt.Errorf("pthreadpool: WithThreads(%d) differs from the handle's %d threads; use SetActiveThreads",
			c.threads, threads)
	}
	return c, nil
}
