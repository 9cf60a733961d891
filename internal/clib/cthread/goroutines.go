package cthread

import (
	"runtime"
	"slices"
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

// dumpStacks leaves out the runtime's own frames, except in a stack that has no other frames.
func dumpStacks() []string {
	for size := 1 << 18; ; size *= 8 {
		dump := make([]byte, size)
		n := runtime.Stack(dump, true)
		if n < size {
			return strings.Split(strings.TrimSpace(string(dump[:n])), "\n\n")
		}
	}
}

// callsIn returns the lines of a stack that name functions, innermost first.
func callsIn(stack string) []string {
	belowHeading := strings.Split(stack, "\n")[1:]
	return slices.DeleteFunc(belowHeading, func(line string) bool { return strings.HasPrefix(line, "\t") })
}

func hasCall(calls []string, prefix string) bool {
	return slices.ContainsFunc(calls, func(call string) bool { return strings.HasPrefix(call, prefix) })
}

func isInRuntime(call string) bool { return strings.HasPrefix(call, "runtime.") }
