// Package callstack tells what the calling goroutine is in the middle of. Go
// has no goroutine-local storage, so a mark is a frame on the stack: leaving
// one costs a call, and only looking for one costs a walk.
package callstack

import (
	"runtime"
	"slices"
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

// The return address that each mark leaves on the stack, by the mark's bit.
var markPCs = [...]uintptr{returnAddress(AsKernel), returnAddress(AsLend), returnAddress(AsHook), returnAddress(AsOperator)}

var (
	cCallbackPC atomic.Uintptr
	outermostPC = outermost() // the same in every goroutine
)

func returnAddress(mark func(func())) uintptr {
	var pc [1]uintptr
	mark(func() { runtime.Callers(2, pc[:]) })
	return pc[0]
}

func outermost() (last uintptr) {
	walk(func(pc uintptr) { last = pc })
	return last
}

// Inside reports whether any of marks is on the calling goroutine's stack.
func Inside(marks Marks) bool {
	wanted := make([]uintptr, 0, len(markPCs)+1)
	for bit, pc := range markPCs {
		if marks&(1<<bit) != 0 {
			wanted = append(wanted, pc)
		}
	}
	if pc := cCallbackPC.Load(); marks&CCallback != 0 && pc != 0 {
		wanted = append(wanted, pc)
	}
	return anyOnStack(wanted)
}

// anyOnStack tries the frame pointers first, which is far faster than
// unwinding. They prove absence only if they lead all the way out, and across a
// call from C they do not. They skip a mark whose work has no frame and faults,
// so no deferred call may ask after that.
func anyOnStack(wanted []uintptr) (found bool) {
	last := outermostPC
	for _, pc := range wanted {
		if last = followFrames(pc); last == pc {
			return true
		}
	}
	if last != outermostPC {
		walk(func(pc uintptr) { found = found || slices.Contains(wanted, pc) })
	}
	return found
}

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
