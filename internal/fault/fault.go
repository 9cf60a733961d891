// Package fault carries a panic or a runtime.Goexit from the thread where it happened to the goroutine
// that must report it, such as a loop's caller.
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
			return value // it comes from a nested loop, and already has the stack of the first panic
		}
	}
	return &PanicError{Value: recovered, Stack: debug.Stack()}
}

// CaptureOnCaller is Capture for a loop's caller. It copies no stack for a runtime.Goexit, which ends that
// goroutine, so nobody would see the copy. Under deeply nested loops, a copy for each would take seconds.
func CaptureOnCaller(recovered any) *PanicError {
	if recovered == nil {
		return &PanicError{Value: errGoexit}
	}
	return Capture(recovered)
}

// Catch runs work and returns its panic, if any, as a *PanicError.
func Catch(work func()) (err error) {
	defer func() {
		recovered := recover()
		if recovered != nil {
			err = Capture(recovered)
		}
	}()
	work()
	return nil
}

// exited is the panic value by which ContainGoexit's coroutine reports a runtime.Goexit.
type exited struct{}

// ContainGoexit runs work on the calling thread, and reports whether work called runtime.Goexit. The
// Goexit ends only work, and the calling goroutine goes on. On a thread that C created, a Goexit would
// otherwise crash the program.
//
// Work runs in a coroutine, so the runtime requires it to balance its calls of runtime.LockOSThread and
// runtime.UnlockOSThread.
func ContainGoexit(work func()) (goexited bool) {
	next, _ := iter.Pull(func(func(struct{}) bool) {
		returned := false
		defer func() {
			if returned {
				return
			}
			recovered := recover()
			if recovered != nil {
				panic(recovered)
			}
			// Work called Goexit, which iter.Pull would repeat on the caller of next. If the
			// coroutine panics on its way out, iter.Pull repeats the panic instead.
			panic(exited{})
		}()
		background.Run(work)
		returned = true
	})
	defer func() {
		recovered := recover()
		_, goexited = recovered.(exited)
		if recovered != nil && !goexited {
			panic(recovered)
		}
	}()
	// While this goroutine waits for the coroutine, the runtime does not know that C may have called
	// it. runtime/trace would follow its frame pointers into C's frames, and crash on one that uses
	// that register for something else.
	callAtEndOfFrameChain(func() {
		background.Run(func() { next() })
	})
	return false
}

// PanicsOnFault reports the calling goroutine's setting of debug.SetPanicOnFault. Go has no way to read
// the setting without changing it, so this clears it and then restores it.
func PanicsOnFault() bool {
	wasSet := debug.SetPanicOnFault(false)
	if !wasSet {
		return false
	}
	debug.SetPanicOnFault(true)
	return true
}
