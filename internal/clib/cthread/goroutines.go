package cthread

import (
	"runtime"
	"strings"
)

// Neither Go nor C tells whether the packages are initialised, or whether a call from C is waiting for
// that. Only the goroutines' stacks show it.

// CallsHeldBack reports whether the runtime is holding back a call from a C thread other than
// the readiness thread. Call it only while Initializing is true. It stops the world.
func CallsHeldBack() bool {
	heldBack := 0
	for _, goroutine := range goroutineProfile() {
		if isEnteringFromC(goroutine.Stack()) {
			heldBack++
		}
	}
	return heldBack > 1
}

func goroutineProfile() []runtime.StackRecord {
	for {
		records := make([]runtime.StackRecord, 2*runtime.NumGoroutine())
		count, complete := runtime.GoroutineProfile(records)
		if complete {
			return records[:count]
		}
	}
}

// isEnteringFromC reports whether a call from C has run only the runtime's code so far. It reads no
// frames beyond that call, where runtime.SetCgoTraceback adds some.
func isEnteringFromC(stack []uintptr) bool {
	frames := runtime.CallersFrames(stack)
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "runtime.cgocallback") {
			return true
		}
		if !more || !isInRuntime(frame.Function) {
			return false
		}
	}
}

func isInRuntime(call string) bool { return strings.HasPrefix(call, "runtime.") }
