// Package clib is all of the library's cgo: it finds the C library pthreadpool, calls
// it, and lets it call Go through tables of handles. Apart from Load and what tells
// about it, its functions need the library to have loaded.
package clib

import "unsafe" // pools, C kernels and their arguments are C pointers

// Numbers are a loop's ranges, then its tiles; or a tile's starts, then its sizes.
type Numbers [8]int

// RunGoLoop is RunCLoop with a Go kernel, which must not panic.
func RunGoLoop(loop Symbol, pool unsafe.Pointer, kernel func(tile Numbers), n Numbers, flags uint32) {
	h := kernels.insert(kernel)
	defer kernels.remove(h)
	cGoLoop(loop, pool, h, n, flags)
	boundStall()
}
