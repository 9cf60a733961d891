//go:build cgo && unix

package sharing

// #include "sharing.h"
import "C"

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

var errDispatch = fmt.Errorf("%w: it borrows those of Grand Central Dispatch; "+
	"build it with PTHREADPOOL_SYNC_PRIMITIVE=condvar, or use EngineGo", binding.ErrNoThreads)

var (
	ownThreadsCheck cthread.Once
	usesDispatch    bool // the result of ownThreadsCheck
)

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
