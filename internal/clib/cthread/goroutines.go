package cthread

import (
	"runtime"
	"slices"
	"strings"
)

// The runtime shows what other goroutines are doing only in a dump of their stacks. The
// dump leaves out the runtime's own frames, except in a stack that has no other frames.

// CallsHeldBack reports whether the runtime is holding back a call from a C thread other than
// the readiness thread. Call it only while Initializing is true. It stops the world.
func CallsHeldBack() bool {
	heldBack := 0
	for _, stack := range dumpStacks() {
		calls := callsIn(stack)
		if hasCall(calls, "runtime.cgocallback") && len(slices.DeleteFunc(calls, isInRuntime)) == 0 {
			heldBack++
		}
	}
	return heldBack > 1
}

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
