//go:build cgo && unix

package sharing

// #include "sharing.h"
import "C"

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

var (
	errDispatch = fmt.Errorf("%w: it borrows those of Grand Central Dispatch; "+
		"build it with PTHREADPOOL_SYNC_PRIMITIVE=condvar, or use EngineGo", binding.ErrNoThreads)

	errNoExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: " +
		"that needs pthreadpool_create_v2, from the Google fork of 2025 or later (libpthreadpool0 in Debian forky)")
	errBadExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: it failed a trial of that, " +
		"as the Google fork does if it is built on condition variables; use its futex build, or EngineGo")
)

var (
	executorCheck, ownThreadsCheck cthread.Once
	usesDispatch                   bool // the result of ownThreadsCheck
)

// CheckExecutor returns an error if CreateOnExecutor must not be used. With a library that
// deadlocks on an executor, the first call takes seconds and leaves one thread asleep for good.
func CheckExecutor() error {
	if !HasExecutor() {
		return errNoExecutor
	}
	err := executorCheck.Do(func() error {
		errno := C.gopool_check_executor(library())
		if errno != 0 {
			return cthread.Refused(1, syscall.Errno(errno))
		}
		return nil
	})
	if err == nil && !C.gopool_executor_passed() {
		return errBadExecutor
	}
	return err
}

// checkOwnThreads rejects a library that is built on Grand Central Dispatch. The threads of
// such a pool need not run at the same time, nor be the same from one loop to the next.
func checkOwnThreads() error {
	err := ownThreadsCheck.Do(func() error {
		if !loader.CanCall("dispatch_apply_f") {
			return nil
		}
		// On macOS every library can call that function, so only a real pool can tell.
		handle, err := binding.Create(2)
		if err != nil {
			return err
		}
		usesDispatch = !bool(C.gopool_owns_threads(library(), handle))
		return nil
	})
	if err == nil && usesDispatch {
		return errDispatch
	}
	return err
}
