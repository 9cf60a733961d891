package marks

import (
	"runtime"
	"strings"
)

// The runtime's own frames are marks too. Finding them takes microseconds.

// InsideInit reports whether the calling goroutine is initialising a package.
func InsideInit() bool { return hasFrame("runtime.doInit") }

// InsideCallFromC reports whether C code has called the calling goroutine.
func InsideCallFromC() bool { return hasFrame(callFromC) }

const callFromC = "runtime.cgocallback"

// OnCThread reports whether the goroutine began with a call from C.
func OnCThread() bool {
	var first, goexit uintptr // every stack ends in runtime.goexit
	walk(func(pc uintptr) { first, goexit = goexit, pc })
	return isIn(first, callFromC)
}

func hasFrame(namePrefix string) (found bool) {
	walk(func(pc uintptr) { found = found || isIn(pc, namePrefix) })
	return found
}

func isIn(pc uintptr, namePrefix string) bool {
	return strings.HasPrefix(runtime.FuncForPC(pc-1).Name(), namePrefix)
}

func walk(visit func(pc uintptr)) {
	var page [64]uintptr
	for skip, n := 2, len(page); n == len(page); skip += n {
		n = runtime.Callers(skip, page[:])
		for _, pc := range page[:n] {
			visit(pc)
		}
	}
}
