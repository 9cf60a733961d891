//go:build unix

// Package cloops lets tests, which cannot use cgo, start loops from C.
package cloops

/*
#cgo CFLAGS: -I${SRCDIR}/../.. -DUSE_INTERNAL_PTHREADPOOL_IMPL
#cgo LDFLAGS: -lm
#include "cloops.h"
#include "legacy_pthreadpool.h"
*/
import "C"

import (
	"runtime/cgo"
	"syscall"
	"unsafe" // a pool is an opaque C pointer

	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi" // defines the loops
)

// Shape is one of the C functions that run a loop.
type Shape struct {
	Name            string
	Rank            int
	Tiled, HasFlags bool
	number          C.enum_shape
}

var parallelize1D = Shape{"parallelize_1d", 1, false, true, C.PARALLELIZE_1D}

// Parallelize1DTiled is one of the Shapes.
var Parallelize1DTiled = Shape{"parallelize_1d_tile_1d", 1, true, true, C.PARALLELIZE_1D_TILE_1D}

// Shapes lists all those functions.
var Shapes = []Shape{
	{"compute_1d", 1, false, false, C.COMPUTE_1D},
	{"compute_1d_tiled", 1, true, false, C.COMPUTE_1D_TILED},
	{"compute_2d", 2, false, false, C.COMPUTE_2D},
	{"compute_2d_tiled", 2, true, false, C.COMPUTE_2D_TILED},
	{"compute_3d_tiled", 3, true, false, C.COMPUTE_3D_TILED},
	{"compute_4d_tiled", 4, true, false, C.COMPUTE_4D_TILED},
	parallelize1D,
	Parallelize1DTiled,
	{"parallelize_2d", 2, false, true, C.PARALLELIZE_2D},
	{"parallelize_2d_tile_2d", 2, true, true, C.PARALLELIZE_2D_TILE_2D},
}

// Extent is a loop's ranges and tile sizes, or a tile's starts and sizes. The axes that
// a shape lacks start at 0 and have size 1.
type Extent struct{ At, Size [4]uint }

// Run runs a C loop whose tiles call kernel.
func (s Shape) Run(pool unsafe.Pointer, loop Extent, flags uint32, kernel func(tile Extent)) {
	key := cgo.NewHandle(kernel)
	defer key.Delete()
	call := C.struct_call{pool: pool, shape: s.number, flags: C.uint32_t(flags), kernel: C.uintptr_t(key)}
	for n := range 4 {
		call.extent.at[n], call.extent.size[n] = C.size_t(loop.At[n]), C.size_t(loop.Size[n])
	}
	C.cloops_run(call)
}

//export cloopsTile
func cloopsTile(kernel C.uintptr_t, c C.struct_extent) {
	var tile Extent
	for n := range 4 {
		tile.At[n], tile.Size[n] = uint(c.at[n]), uint(c.size[n])
	}
	cgo.Handle(kernel).Value().(func(Extent))(tile)
}

// Each runs a C loop of that many items.
func Each(pool unsafe.Pointer, items int, kernel func(i int)) {
	parallelize1D.Run(pool, Extent{At: [4]uint{uint(items)}}, 0, func(tile Extent) { kernel(int(tile.At[0])) })
}

// Count sums the sizes of a loop's tiles, all in C.
func Count(pool unsafe.Pointer, items, tile uint) uint {
	return uint(C.cloops_count(pool, C.size_t(items), C.size_t(tile)))
}

// OnNewThread runs work on a thread that C creates.
func OnNewThread(work func()) {
	key := cgo.NewHandle(func(Extent) { work() })
	defer key.Delete()
	code := C.cloops_on_new_thread(C.uintptr_t(key))
	if code != 0 {
		panic(syscall.Errno(code))
	}
}

// Flushes reports whether C code on this thread flushes denormals to zero.
func Flushes() bool { return bool(C.cloops_flushes()) }

// Create is legacy_pthreadpool_create.
func Create(threads uint) unsafe.Pointer {
	return unsafe.Pointer(C.legacy_pthreadpool_create(C.size_t(threads)))
}

// Threads is legacy_pthreadpool_get_threads_count.
func Threads(pool unsafe.Pointer) int {
	return int(C.legacy_pthreadpool_get_threads_count(C.legacy_pthreadpool_t(pool)))
}

// Destroy is legacy_pthreadpool_destroy.
func Destroy(pool unsafe.Pointer) { C.legacy_pthreadpool_destroy(C.legacy_pthreadpool_t(pool)) }

// Stopped is legacy_pthreadpool_stopped.
func Stopped(pool unsafe.Pointer) bool {
	return bool(C.legacy_pthreadpool_stopped(C.legacy_pthreadpool_t(pool)))
}

// Mode is a floating-point mode that C sets.
type Mode struct{ Flush, RoundUpward bool }

func (m Mode) toC() C.struct_mode { return C.struct_mode{C.bool(m.Flush), C.bool(m.RoundUpward)} }

// Call has C set the mode, call work, and restore the mode.
func (m Mode) Call(work func()) {
	key := cgo.NewHandle(func(Extent) { work() })
	defer key.Delete()
	C.cloops_in_mode(C.uintptr_t(key), m.toC())
}

// Count has C set the mode, run a loop, and restore the mode. It counts the items that ran in that mode.
func (m Mode) Count(pool unsafe.Pointer, items int) int {
	return int(C.cloops_count_in_mode(pool, C.size_t(items), m.toC()))
}

// RoundsUpward reports whether C code on this thread rounds upward, in every precision.
func RoundsUpward() bool { return bool(C.cloops_rounds_upward()) }

// SwapWorkersRounding sets how the threads of a real pool round from now on. It returns how many of them
// rounded upward before.
func SwapWorkersRounding(pool unsafe.Pointer, upward bool) int {
	return int(C.cloops_swap_workers_rounding(pool, C.bool(upward)))
}

// UseInForkedChild forks, and has the child run a loop on pool and destroy it. It returns the child's
// wait status.
func UseInForkedChild(pool unsafe.Pointer) int { return int(C.cloops_in_forked_child(pool)) }
