package marks

import (
	"runtime"
	"strings"
)

// The runtime leaves no marks, but its frames on the call stack also tell what a goroutine is inside.
// Searching the stack takes microseconds.

// InsideInit reports whether the calling goroutine is initialising a package.
func InsideInit() bool { return hasFrame("runtime.doInit") }

// InsideCallFromC reports whether the calling goroutine is inside a call from C to Go.
func InsideCallFromC() bool { return hasFrame(callFromC) }

const callFromC = "runtime.cgocallback"

// OnCThread reports whether the calling goroutine runs on a thread that C created. Such a goroutine
// begins with a call from C.
func OnCThread() bool {
	// The last frame of every stack is runtime.goexit, so the goroutine began in the frame before it.
	var beforeLast, last uintptr
	walk(func(pc uintptr) { beforeLast, last = last, pc })
	return isIn(beforeLast, callFromC)
}

func hasFrame(namePrefix string) (found bool) {
	walk(func(pc uintptr) { found = found || isIn(pc, namePrefix) })
	return found
}

func isIn(pc uintptr, namePrefix string) bool {
	return strings.HasPrefix(runtime.FuncForPC(pc-1).Name(), namePrefix)
}

// walk visits the return address of each frame on the call stack, from the innermost outwards.
func walk(visit func(pc uintptr)) {
	var page [64]uintptr
	for skip, n := 2, len(page); n == len(page); skip += n {
		n = runtime.Callers(skip, page[:])
		for _, pc := range page[:n] {
			visit(pc)
		}
	}
}
