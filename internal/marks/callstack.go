package marks

import (
	"runtime"
	"slices"
	"strings"
)

// The runtime leaves no marks, but its frames on the call stack also tell what a goroutine is inside.
// Searching the stack takes microseconds.

// InsideInit reports whether the calling goroutine is initialising a package.
func InsideInit() bool { return hasFrame("runtime.doInit") }

// InsideCallFromC reports whether the calling goroutine is inside a call from C to Go.
func InsideCallFromC() bool { return hasFrame(callFromC) }

const callFromC, callOfC = "runtime.cgocallback", "runtime.cgocall"

// OnCThread reports whether the calling goroutine runs on a thread that C created. It does if its
// outermost crossing between the languages is a call from C, since a thread of Go's must call C first.
func OnCThread() bool {
	outermost := ""
	for _, function := range callStack() {
		if function == callFromC || function == callOfC {
			outermost = function
		}
	}
	return outermost == callFromC
}

func hasFrame(namePrefix string) bool {
	return slices.ContainsFunc(callStack(), func(function string) bool { return strings.HasPrefix(function, namePrefix) })
}

// callStack names the function of each frame, from the innermost outwards. With
// runtime.SetCgoTraceback there are also frames of C, whose names are empty, anywhere in the list.
func callStack() (functions []string) {
	addresses := make([]uintptr, 64)
	for runtime.Callers(0, addresses) == len(addresses) {
		addresses = make([]uintptr, 4*len(addresses))
	}
	for _, address := range addresses {
		if address != 0 {
			functions = append(functions, runtime.FuncForPC(address-1).Name())
		}
	}
	return functions
}
