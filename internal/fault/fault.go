// Package fault carries a panic or a runtime.Goexit from the thread where it
// happened to the goroutine that should hear of it.
package fault

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"

	"github.com/pthreadpool/pthreadpool/internal/background"
)

// PanicError is a recovered panic.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // the stack of the goroutine that panicked
}

// Error gives the value and the stack, so that a crash shows both.
func (e *PanicError) Error() string {
	return fmt.Sprintf("pthreadpool: panic: %v\n\n%s", e.Value, e.Stack)
}

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

var errGoexit = errors.New("runtime.Goexit was called")

// Capture describes why a function did not return. Call it from a deferred
// function, with the result of recover; nil stands for runtime.Goexit.
func Capture(recovered any) *PanicError {
	switch value := recovered.(type) {
	case nil:
		recovered = errGoexit
	case *PanicError:
		if value != nil {
			return value // from a nested loop, and already has the stack that matters
		}
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

// Catch runs work and returns its panic, if any, as a *PanicError.
func Catch(work func()) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = Capture(recovered)
		}
	}()
	work()
	return nil
}

type exited struct{}

// ContainGoexit runs work on the calling thread and reports whether it ended
// in runtime.Goexit, which then spares the calling goroutine. On a thread that
// C created, Goexit would otherwise be fatal.
//
// Work runs in a coroutine. The runtime requires that it leaves
// runtime.LockOSThread's count as it found it.
func ContainGoexit(work func()) (goexited bool) {
	next, _ := iter.Pull(func(func(struct{}) bool) {
		returned := false
		defer func() {
			// iter.Pull passes on a Goexit, unless a panic overtakes it.
			if !returned {
				if recovered := recover(); recovered != nil {
					panic(recovered)
				}
				panic(exited{})
			}
		}()
		background.Run(work)
		returned = true
	})
	defer func() {
		recovered := recover()
		if _, goexited = recovered.(exited); recovered != nil && !goexited {
			panic(recovered)
		}
	}()
	background.Run(func() { next() })
	return false
}

// PanicsOnFault reports what the calling goroutine last gave to debug.SetPanicOnFault.
func PanicsOnFault() bool {
	if !debug.SetPanicOnFault(false) { // Go has no way to only read it
		return false
	}
	debug.SetPanicOnFault(true)
	return true
}
