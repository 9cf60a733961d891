package clib

import (
	"runtime"
	"slices"
	"strings"
)

// The runtime shows what other goroutines are doing only in a dump of their stacks. That
// leaves out its own frames, unless a stack has no others.

// initIsRunning reports whether goroutine 1, which initialises the packages, is still at it.
func initIsRunning() bool {
	for _, stack := range dumpStacks() {
		if strings.HasPrefix(stack, "goroutine 1 ") {
			calls := callsIn(stack)
			own := slices.DeleteFunc(slices.Clone(calls), isRuntimes)
			return hasCall(calls, "runtime.doInit") || len(own) > 0 && own[len(own)-1] != "main.main()"
		}
	}
	return false // it has ended, as it does in a C library
}

// waitingCallsFromC counts the calls from C that have not got past the runtime.
func waitingCallsFromC() (count int) {
	for _, stack := range dumpStacks() {
		if calls := callsIn(stack); hasCall(calls, "runtime.cgocallback") && len(slices.DeleteFunc(calls, isRuntimes)) == 0 {
			count++
		}
	}
	return count
}

func dumpStacks() []string {
	for size := 1 << 18; ; size *= 8 {
		dump := make([]byte, size)
		if n := runtime.Stack(dump, true); n < size {
			return strings.Split(strings.TrimSpace(string(dump[:n])), "\n\n")
		}
	}
}

// callsIn leaves out a stack's heading and its indented file names.
func callsIn(stack string) []string {
	return slices.DeleteFunc(strings.Split(stack, "\n")[1:], func(line string) bool { return strings.HasPrefix(line, "\t") })
}

func hasCall(calls []string, prefix string) bool {
	return slices.ContainsFunc(calls, func(call string) bool { return strings.HasPrefix(call, prefix) })
}

func isRuntimes(call string) bool { return strings.HasPrefix(call, "runtime.") }
