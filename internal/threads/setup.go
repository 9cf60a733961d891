// Package threads starts, names, pins and joins the threads of workers, which are
// goroutines unless the program supplies hooks that create them.
package threads

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
)

// Setup says how each worker's thread is set up before it serves.
type Setup struct {
	Name    string
	CPUs    [][]int // the affinity of each worker, from worker 1 on; nil for no pinning
	OnStart func(worker int)
	OnExit  func(worker int)
}

// Empty reports whether the threads are left as they are.
func (s Setup) Empty() bool {
	return s.Name == "" && s.CPUs == nil && s.OnStart == nil && s.OnExit == nil
}

// Preparer applies a Setup to each worker's thread, and later undoes it. A nil
// Preparer, which stands for an empty Setup, does nothing.
type Preparer struct {
	owner    *marks.Owner
	setup    Setup
	starting sync.WaitGroup
	undo     [][]func() error // by worker: the steps for Exit to run; nil unless its thread is set up

	mu   sync.Mutex
	errs []error
}

// NewPreparer returns a Preparer for workers 1 to threads-1. It marks their callbacks as hooks of owner.
func NewPreparer(setup Setup, threads int, owner *marks.Owner) *Preparer {
	if setup.Empty() {
		return nil
	}
	p := &Preparer{owner: owner, setup: setup, undo: make([][]func() error, threads)}
	p.starting.Add(threads - 1)
	return p
}

func (p *Preparer) started(worker int) bool { return p != nil && p.undo[worker] != nil }

// Start sets up the calling thread, unless that has been done already.
func (p *Preparer) Start(worker int) {
	if p == nil || p.started(worker) {
		return
	}
	defer p.starting.Done()
	// The thread stays locked until Exit, even if C created it. The runtime may clone new
	// threads from one that is not locked, and they would inherit its name and affinity.
	runtime.LockOSThread()
	p.undo[worker] = []func() error{}
	keep := func(undo func() error, err error) {
		p.report(worker, err)
		if err == nil {
			p.undo[worker] = append(p.undo[worker], undo)
		}
	}
	if p.setup.Name != "" {
		suffix := "-" + strconv.Itoa(worker)
		length := min(len(p.setup.Name), osthread.NameLength-len(suffix))
		keep(osthread.SetName(p.setup.Name[:length] + suffix))
	}
	if p.setup.CPUs != nil {
		keep(osthread.Pin(p.setup.CPUs[worker-1]))
	}
	p.call(worker, "start", p.setup.OnStart)
}

// Exit leaves the calling thread as Start found it.
func (p *Preparer) Exit(worker int) {
	if !p.started(worker) {
		return
	}
	p.call(worker, "exit", p.setup.OnExit)
	for _, undo := range slices.Backward(p.undo[worker]) {
		p.report(worker, undo())
	}
	p.undo[worker] = nil
	runtime.UnlockOSThread()
}

func (p *Preparer) call(worker int, name string, callback func(int)) {
	if callback == nil {
		return
	}
	if err := callHook(p.owner, func() { callback(worker) }); err != nil {
		p.report(worker, fmt.Errorf("the %s callback: %w", name, err))
	}
}

// callHook runs a function of the user's, and returns its panic as an error.
func callHook(owner *marks.Owner, hook func()) error {
	defer marks.Enter(marks.Hook, owner).Leave()
	return fault.Catch(hook)
}

func (p *Preparer) report(worker int, err error) {
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.errs = append(p.errs, fmt.Errorf("pthreadpool: worker %d: %w", worker, err))
	}
}

// TakeErrors returns what has gone wrong since the last call.
func (p *Preparer) TakeErrors() error {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	err := errors.Join(p.errs...)
	p.errs = nil
	return err
}

// AwaitStart waits until every worker is set up, and returns what went wrong. During package
// initialisation it does not wait for threads that C may have created, which cannot call Go yet.
func (p *Preparer) AwaitStart(maybeCThreads bool) error {
	if p == nil || maybeCThreads && cthread.Initializing() {
		return nil
	}
	// Package marks records this wait, so that it can refuse a start callback that would wait for this
	// goroutine and deadlock.
	marks.Wait(marks.Hook, p.owner, p.starting.Wait)
	return p.TakeErrors()
}
