//go:build cgo && unix

package clib

// #include "binding.h"
import "C"

// The Go halves of trampolines.c and driver.c. None lets a panic reach C. A stale
// handle means that C ran a callback after its loop returned; the Go data that
// it stood for is gone, so there is nothing left to do.

//export gopoolTile
func gopoolTile(kernel C.uintptr_t, tile C.struct_gopool_numbers) {
	if run, ok := kernels.lookup(handle(kernel)); ok {
		var n Numbers
		for at, value := range tile.at {
			n[at] = int(value)
		}
		run(n)
	}
}

//export gopoolDoNothing
func gopoolDoNothing() {}

//export gopoolEnter
func gopoolEnter(entry, term, thread C.uintptr_t) {
	if enter, ok := entries.lookup(handle(entry)); ok {
		enter(Term(term), uintptr(thread))
		boundStall()
	}
}

//export gopoolProbe
func gopoolProbe() {
	cross()
	boundStall()
}
