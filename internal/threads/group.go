package threads

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
)

// Hooks create and join threads. The zero value makes goroutines.
type Hooks struct {
	Create func(worker int, run func()) (thread any, err error)
	Join   func(thread any)
}

// Check returns an error if only one of the hooks is set.
func (h Hooks) Check() error {
	switch {
	case h.Create != nil && h.Join == nil:
		return errors.New("pthreadpool: the thread hooks have Create but no Join; set both or neither")
	case h.Create == nil && h.Join != nil:
		return errors.New("pthreadpool: the thread hooks have Join but no Create; set both or neither")
	}
	return nil
}

// Group is a set of workers that stay in Go until it is stopped.
type Group struct {
	hooks    Hooks
	hosted   bool // the hooks were given to StartGroup, so C may have created the threads
	preparer *Preparer
	owner    *marks.Owner
	dismiss  func()
	created  []any        // what the Create hook returned for each worker
	running  atomic.Int32 // counts the threads that have called their run function
}

// StartGroup calls serve on a new thread for each of workers 1 to threads-1. Dismiss must make
// every serve return. If StartGroup fails, it stops the threads that it has made.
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
	defer func() { // deferred, so that it also runs if a hook calls runtime.Goexit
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

// create starts one worker. It guards against a hook that calls run twice, or on its own goroutine.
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
			cthread.RestorePreemption()
		}
		if cpu.CurrentFloatMode() != 0 { // the host's thread has a mode of its own
			defer cpu.SetFloatMode(0).Restore()
		}
		g.preparer.Start(worker)
		defer g.preparer.Exit(worker)
		serve(worker)
	}
	var thread any
	panicked := callHook(g.owner, func() { thread, err = g.hooks.Create(worker, run) })
	if panicked != nil || err != nil {
		ran.Store(true) // nothing could join a thread that starts anyway, so its run must return at once
		return errors.Join(panicked, err)
	}
	g.created = append(g.created, thread)
	if ranInsideCreate.Load() {
		return errors.New("it called run itself, but must start a thread that does")
	}
	return nil
}

// Stop dismisses the workers and joins them in the order of their creation. If heldBack is
// true, it joins them in the background.
func (g *Group) Stop() error {
	g.dismiss()
	if g.heldBack() {
		go func() { _ = g.join() }() // Stop has returned by then, so any error is lost
		return nil
	}
	return g.join()
}

func (g *Group) join() error {
	var errs []error
	for n, thread := range g.created {
		if err := callHook(g.owner, func() { g.hooks.Join(thread) }); err != nil {
			errs = append(errs, fmt.Errorf("pthreadpool: the Join hook failed for worker %d: %w", n+1, err))
		}
	}
	return errors.Join(append(errs, g.preparer.TakeErrors())...)
}

// heldBack reports whether some worker may be a C thread that cannot call Go until all packages
// are initialised. An init function that waited for that worker would deadlock. The loop
// here is short: each thread soon either calls its run function or is seen to be held back.
func (g *Group) heldBack() bool {
	for g.hosted && int(g.running.Load()) < len(g.created) && cthread.Initializing() {
		if cthread.CallsHeldBack() {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// goroutineHooks makes workers of goroutines. With ownThreads, each is locked to a thread that
// ends with it, so that no other goroutine gets a thread that the setup has changed.
func goroutineHooks(ownThreads bool) Hooks {
	return Hooks{
		Create: func(_ int, run func()) (any, error) {
			done := make(chan struct{})
			work := func() {
				defer close(done)
				run()
			}
			if ownThreads {
				goOnOwnThread(work)
			} else {
				go work()
			}
			return done, nil
		},
		Join: func(done any) { <-done.(chan struct{}) },
	}
}

// goOnOwnThread starts work on a locked thread, which the runtime ends along with its goroutine. If it gets a
// thread that must not end, it keeps that thread locked, so that the next try gets a different one.
func goOnOwnThread(work func()) {
	found := make(chan struct{})
	var try func()
	try = func() {
		runtime.LockOSThread()
		if osthread.MayEnd() {
			close(found)
			work()
			return
		}
		go try()
		<-found
		runtime.UnlockOSThread()
	}
	go try()
}
