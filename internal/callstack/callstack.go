// Package callstack tells what the calling goroutine is in the middle of. Go
// has no goroutine-local storage, so a mark is a frame on the stack: leaving
// one costs a call, and only looking for one costs a walk.
package callstack

import (
	"runtime"
	"strings"
	"sync/atomic"
)

// Marks is a set of activities.
type Marks uint8

// The activities that can be told apart.
const (
	Kernel    Marks = 1 << iota // a tile of any pool
	Lend                        // the function given to any pool's Lend
	Hook                        // a thread hook or callback
	Operator                    // an operator of an inference session
	CCallback                   // a call from C, once LearnCCallback has seen one
)

// AsKernel runs work under the Kernel mark.
//
//go:noinline
func AsKernel(work func()) { work() }

// AsLend runs work under the Lend mark.
//
//go:noinline
func AsLend(work func()) { work() }

// AsHook runs work under the Hook mark.
//
//go:noinline
func AsHook(work func()) { work() }

// AsOperator runs work under the Operator mark.
//
//go:noinline
func AsOperator(work func()) { work() }

var (
	operatorPC  = returnAddress(AsOperator)
	kernelPC    = returnAddress(AsKernel)
	lendPC      = returnAddress(AsLend)
	hookPC      = returnAddress(AsHook)
	cCallbackPC atomic.Uintptr
)

func returnAddress(mark func(func())) uintptr {
	var pc [1]uintptr
	mark(func() { runtime.Callers(2, pc[:]) })
	return pc[0]
}

func current() Marks {
	var marks Marks
	walk(func(pc uintptr) {
		switch pc {
		case kernelPC:
			marks |= Kernel
		case lendPC:
			marks |= Lend
		case hookPC:
			marks |= Hook
		case operatorPC:
			marks |= Operator
		case cCallbackPC.Load():
			marks |= CCallback
		}
	})
	return marks
}

// Inside reports whether any of marks is on the calling goroutine's stack.
func Inside(marks Marks) bool { return current()&marks != 0 }

// LearnCCallback must be called from inside a call from C.
func LearnCCallback() { cCallbackPC.Store(frameOf("runtime.cgocallbackg")) }

// InsideInit reports whether the calling goroutine is initialising a package.
func InsideInit() bool { return frameOf("runtime.doInit") != 0 }

func frameOf(namePrefix string) (found uintptr) {
	walk(func(pc uintptr) {
		if strings.HasPrefix(runtime.FuncForPC(pc-1).Name(), namePrefix) {
			found = pc
		}
	})
	return found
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
