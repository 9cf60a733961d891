package threads

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/background"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
)

// Hooks create and join threads. The zero value makes goroutines.
type Hooks struct {
	Create func(worker int, run func()) (handle any, err error)
	Join   func(handle any)
}

// Check rejects one hook without the other.
func (h Hooks) Check() error {
	switch {
	case h.Create != nil && h.Join == nil:
		return errors.New("pthreadpool: the thread hooks have Create but no Join; set both or neither")
	case h.Create == nil && h.Join != nil:
		return errors.New("pthreadpool: the thread hooks have Join but no Create; set both or neither")
	}
	return nil
}

// Group is a set of workers that stay in Go for life.
type Group struct {
	hooks    Hooks
	hosted   bool // the hooks are a host's, so the threads may be C's
	preparer *Preparer
	owner    *marks.Owner
	dismiss  func()
	handles  []any
	running  atomic.Int32 // the threads that have begun
}

// StartGroup runs serve on workers 1 to threads-1. Dismiss must make every
// serve return. If StartGroup fails, it has stopped and joined what it made.
func StartGroup(threads int, hooks Hooks, setup Setup, owner *marks.Owner,
	serve func(worker int), dismiss func(),
) (_ *Group, err error) {
	g := &Group{hooks: hooks, hosted: hooks.Create != nil, preparer: NewPreparer(setup, threads, owner), owner: owner, dismiss: dismiss}
	if !g.hosted {
		g.hooks = goroutineHooks(!setup.Empty())
	}
	if !g.hosted && !setup.Empty() && threads > 1 {
		release, err := reserve(threads - 1)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	started := false
	defer func() { // also if a hook calls runtime.Goexit
		if !started {
			err = errors.Join(err, g.Stop())
		}
	}()
	for worker := 1; worker < threads; worker++ {
		if err := g.create(worker, serve); err != nil {
			return nil, fmt.Errorf("pthreadpool: the Create hook failed for worker %d: %w", worker, err)
		}
	}
	if err := g.preparer.AwaitStart(g.hosted); err != nil {
		return nil, err
	}
	started = true
	return g, nil
}

func (g *Group) create(worker int, serve func(worker int)) (err error) {
	var ran, ranInsideCreate atomic.Bool
	run := func() {
		if ran.Swap(true) {
			return
		}
		g.running.Add(1)
		if marks.Inside(marks.Hook, g.owner) {
			ranInsideCreate.Store(true) // serving here would never let Create return
			return
		}
		if g.hosted {
			clib.RestorePreemption()
		}
		g.preparer.Start(worker)
		defer g.preparer.Exit(worker)
		serve(worker)
	}
	var handle any
	if panicked := callHook(g.owner, func() { handle, err = g.hooks.Create(worker, run) }); panicked != nil || err != nil {
		ran.Store(true) // there is no handle to join, so a thread that starts anyway must not stay
		return errors.Join(panicked, err)
	}
	g.handles = append(g.handles, handle)
	if ranInsideCreate.Load() {
		return errors.New("it called run itself, but must start a thread that does")
	}
	return nil
}

// Stop dismisses the workers and joins them in the order of their creation.
func (g *Group) Stop() error {
	g.dismiss()
	if g.HeldBack() {
		go func() { _ = g.join() }() // nobody is left to tell
		return nil
	}
	return g.join()
}

func (g *Group) join() error {
	var errs []error
	for n, handle := range g.handles {
		if err := callHook(g.owner, func() { g.hooks.Join(handle) }); err != nil {
			errs = append(errs, fmt.Errorf("pthreadpool: the Join hook failed for worker %d: %w", n+1, err))
		}
	}
	return errors.Join(append(errs, g.preparer.TakeErrors())...)
}

// HeldBack reports whether some thread may be one of C's that cannot call Go before the
// packages are initialised. Waiting for it would stop that. Each thread soon either
// begins or is seen to be held back.
func (g *Group) HeldBack() bool {
	for g.hosted && int(g.running.Load()) < len(g.handles) && clib.Initializing() {
		if clib.CallsHeldBack() {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// goroutineHooks makes workers of goroutines. With ownThreads, each has a
// thread that ends with it, and takes along whatever callbacks did to it.
func goroutineHooks(ownThreads bool) Hooks {
	return Hooks{
		Create: func(_ int, run func()) (any, error) {
			done := make(chan struct{})
			go func() {
				defer close(done)
				if ownThreads {
					onOwnThread(run)
				} else {
					run()
				}
			}()
			return done, nil
		},
		Join: func(handle any) { <-handle.(chan struct{}) },
	}
}

// onOwnThread runs run on a thread that ends with the calling goroutine. That
// is never the main thread, whose name and affinity are the process's.
func onOwnThread(run func()) {
	runtime.LockOSThread()
	if !osthread.IsMain() {
		run()
		return
	}
	locked, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // some other thread, since the main one is taken
		close(locked)
		run()
	}()
	<-locked
	runtime.UnlockOSThread()
	background.Run(func() { <-done })
}
