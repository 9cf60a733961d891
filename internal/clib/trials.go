package clib

import (
	"errors"
	"fmt"
	"sync"
)

// ErrNoThreads reports a build of the C library whose pools have no threads to share.
var ErrNoThreads = errors.New("pthreadpool: this build of the C library owns no threads")

var (
	errSerial   = fmt.Errorf("%w: it runs every loop on the caller; use a build on POSIX threads, or EngineGo", ErrNoThreads)
	errDispatch = fmt.Errorf("%w: it borrows those of Grand Central Dispatch; "+
		"build it with PTHREADPOOL_SYNC_PRIMITIVE=condvar, or use EngineGo", ErrNoThreads)

	errNoExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: " +
		"that needs pthreadpool_create_v2, from the Google fork of 2025 or later (libpthreadpool0 in Debian forky)")
	errBadExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: it failed a trial of that, " +
		"as the Google fork does if it is built on condition variables; use its futex build, or EngineGo")
)

// trial is tried until it has run once. It fails to run if the system refuses a thread.
type trial struct {
	mu  sync.Mutex
	ran bool
}

func (t *trial) once(try func() error) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ran {
		err = try()
		t.ran = err == nil
	}
	return err
}

var (
	executorTrial, threadsTrial trial
	borrowsThreads              bool // the result of threadsTrial
)

// HasExecutor reports whether the library has the Google fork's interface for executors.
func HasExecutor() bool { return Has(symCreateV2) }

// CheckExecutor tells why CreateOnExecutor must not be used, if so. With a library that
// deadlocks, the first call takes seconds and leaves one thread asleep for good.
func CheckExecutor() error {
	if !HasExecutor() {
		return errNoExecutor
	}
	if err := executorTrial.once(cTryExecutor); err != nil {
		return refused(1, err)
	}
	if !cExecutorPassed() {
		return errBadExecutor
	}
	return nil
}

// checkOwnThreads rejects the build on Grand Central Dispatch. Its threads need not run
// at once, nor be the same from loop to loop.
func checkOwnThreads() error {
	err := threadsTrial.once(func() error {
		if !reaches(cFileOf(loaded[symCreate]), "dispatch_apply_f") {
			return nil
		}
		// That proves nothing where the function is part of the system, as on macOS.
		pool, err := CreateHandle(2)
		borrowsThreads = err == nil && !cOwnsThreads(pool)
		return err
	})
	if err == nil && borrowsThreads {
		return errDispatch
	}
	return err
}
