//go:build cgo && unix

package cthread

// #include "cthread.h"
import "C"

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// The runtime holds back calls from threads that C created until every package is
// initialised, and does not say when that is. So we start one thread, the readiness thread,
// which calls Go to find out. Until its call gets through, nothing may wait for a C thread.
var (
	readinessThread Once
	ready           = make(chan struct{})
	markReady       = sync.OnceFunc(func() { close(ready) })
)

// usualReadinessTime is how long the readiness thread usually needs to call Go. Initializing waits this long
// before it falls back on a dump of all stacks, which stops the world.
const usualReadinessTime = time.Millisecond

// Ready returns a channel that is closed once threads that C created can call Go.
func Ready() <-chan struct{} {
	if !isReady() {
		_ = readinessThread.Do(startReadinessThread) // if the system refuses it, the next call tries again
	}
	return ready
}

func startReadinessThread() error {
	var errno C.int
	OnPlainThread(func() { errno = C.gopool_start_readiness_thread() })
	if errno != 0 {
		return syscall.Errno(errno)
	}
	return nil
}

//export gopoolReachedGo
func gopoolReachedGo() {
	markReady()
	BoundStall()
}

func isReady() bool {
	select {
	case <-ready:
		return true
	default:
		return false
	}
}

// Initializing reports whether threads that C created cannot call Go yet, because
// packages are still being initialised.
func Initializing() bool {
	if isReady() {
		return false
	}
	becomesReady := Ready()
	if marks.InsideInit() {
		return true
	}
	select {
	case <-becomesReady:
	case <-time.After(usualReadinessTime):
		if !initIsRunning() { // the readiness thread is only slow, as on a busy machine
			markReady()
		}
	}
	return !isReady()
}

// initIsRunning reports whether goroutine 1, which initialises the packages, has yet to reach main.
func initIsRunning() bool {
	for _, stack := range dumpStacks() {
		if strings.HasPrefix(stack, "goroutine 1 ") {
			calls := callsIn(stack)
			own := slices.DeleteFunc(slices.Clone(calls), isInRuntime)
			return hasCall(calls, "runtime.doInit") || len(own) > 0 && own[len(own)-1] != "main.main()"
		}
	}
	return false // goroutine 1 has ended, as it does in a program that is built as a C library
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
