// Package threads supplies a scheduler's workers from one of three sources:
// goroutines, a host's hooks, or the threads of a C pool.
package threads

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
)

// Setup is what happens once on each worker's thread.
type Setup struct {
	Name    string
	CPUs    [][]int // for worker 1 onwards; nil for no pinning
	OnStart func(worker int)
	OnExit  func(worker int)
}

// Empty reports whether the threads are left as they are.
func (s Setup) Empty() bool {
	return s.Name == "" && s.CPUs == nil && s.OnStart == nil && s.OnExit == nil
}

// roster applies a Setup to each worker's thread, and later undoes it. A nil
// roster, which stands for an empty Setup, does nothing.
type roster struct {
	setup    Setup
	starting sync.WaitGroup
	undo     [][]func() error // by worker; nil before start and after exit

	mu   sync.Mutex
	errs []error
}

func newRoster(setup Setup, threads int) *roster {
	if setup.Empty() {
		return nil
	}
	r := &roster{setup: setup, undo: make([][]func() error, threads)}
	r.starting.Add(threads - 1)
	return r
}

func (r *roster) started(worker int) bool { return r != nil && r.undo[worker] != nil }

// start sets up the calling thread, unless it has been.
func (r *roster) start(worker int) {
	if r == nil || r.started(worker) {
		return
	}
	defer r.starting.Done()
	// Even on a C thread, and until exit: the runtime clones new threads from
	// any thread that is not locked, and they would inherit name and affinity.
	runtime.LockOSThread()
	r.undo[worker] = []func() error{}
	keep := func(undo func() error, err error) {
		if r.report(worker, err); err == nil {
			r.undo[worker] = append(r.undo[worker], undo)
		}
	}
	if name := r.setup.Name; name != "" {
		suffix := "-" + strconv.Itoa(worker)
		keep(osthread.SetName(name[:min(len(name), osthread.NameLength-len(suffix))] + suffix))
	}
	if r.setup.CPUs != nil {
		keep(osthread.Pin(r.setup.CPUs[worker-1]))
	}
	r.call(worker, "start", r.setup.OnStart)
}

// exit leaves the calling thread as start found it.
func (r *roster) exit(worker int) {
	if !r.started(worker) {
		return
	}
	r.call(worker, "exit", r.setup.OnExit)
	for _, undo := range slices.Backward(r.undo[worker]) {
		r.report(worker, undo())
	}
	r.undo[worker] = nil
	runtime.UnlockOSThread()
}

func (r *roster) call(worker int, name string, callback func(int)) {
	if callback == nil {
		return
	}
	if err := callHook(func() { callback(worker) }); err != nil {
		r.report(worker, fmt.Errorf("the %s callback: %w", name, err))
	}
}

func callHook(hook func()) error { return fault.Catch(func() { callstack.AsHook(hook) }) }

func (r *roster) report(worker int, err error) {
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.errs = append(r.errs, fmt.Errorf("pthreadpool: worker %d: %w", worker, err))
	}
}

// takeErrors returns what has gone wrong since the last call.
func (r *roster) takeErrors() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := errors.Join(r.errs...)
	r.errs = nil
	return err
}

// awaitStart waits until every worker is set up. During package initialisation
// it does not wait for threads that C may have created, which cannot call Go yet.
func (r *roster) awaitStart(maybeCThreads bool) error {
	if r == nil || maybeCThreads && bridge.C.Initializing() {
		return nil
	}
	r.starting.Wait()
	return r.takeErrors()
}
