//go:build cgo

package contend

/*
#cgo CFLAGS: -I${SRCDIR}/../../cpthreadpool/legacyabi
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "legacy_pthreadpool.h"
#include "kernels.h"
#include "cpool.h"

// run_legacy plays a network that has not been ported: it calls only the loop functions of caffe2
// and NNPACK.
static void run_legacy(legacy_pthreadpool_t pool, Loop *l, size_t count) {
	for (; count > 0; count--, l++) {
		switch (l->shape) {
		case ITEMS:
			legacy_pthreadpool_compute_1d(pool, (legacy_pthreadpool_function_1d_t)item, l, l->range_i);
			break;
		case TILED_1D:
			legacy_pthreadpool_compute_1d_tiled(pool, (legacy_pthreadpool_function_1d_tiled_t)strip, l, l->range_i, l->tile_i);
			break;
		case PLAIN_2D:
			legacy_pthreadpool_compute_2d(pool, (legacy_pthreadpool_function_2d_t)cell, l, l->range_i, l->range_j);
			break;
		case TILED_2D:
			legacy_pthreadpool_compute_2d_tiled(pool, (legacy_pthreadpool_function_2d_tiled_t)tile, l, l->range_i, l->range_j, l->tile_i, l->tile_j);
		}
	}
}

static void begin_checksum(void) { checking = true, checksum = 0; }
static uint64_t end_checksum(void) { return checking = false, checksum; }
*/
import "C"

import (
	"fmt"
	"unsafe" // handles, and the loops that C reads, are C pointers

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func checksumInC(run func()) uint64 {
	C.begin_checksum()
	run()
	return uint64(C.end_checksum())
}

func floats(values []float32) *C.float { return (*C.float)(unsafe.SliceData(values)) }

// inC copies loops to C memory, which is never freed.
func inC(loops []work.Kernels) []C.Loop {
	copies := unsafe.Slice((*C.Loop)(C.calloc(C.size_t(len(loops)), C.sizeof_Loop)), len(loops))
	for n, k := range loops {
		copies[n] = C.Loop{
			shape: C.size_t(k.Shape), range_i: C.size_t(k.RangeI), range_j: C.size_t(k.RangeJ), tile_i: C.size_t(k.TileI), tile_j: C.size_t(k.TileJ),
			from: C.size_t(k.From), to: C.size_t(k.To), steps: C.uint64_t(k.Steps),
			depth: C.size_t(k.Depth), width: C.size_t(k.Width), window: C.size_t(k.Window),
			in: floats(k.In), matrix: floats(k.Matrix), out: floats(k.Out),
		}
	}
	return copies
}

// findFunctions looks up the functions that cpool.h calls, in the copy of the C library that is
// already loaded.
func findFunctions() error {
	path := C.CString(cpthreadpool.Path())
	defer C.free(unsafe.Pointer(path))
	if C.load_library(path) == nil {
		return fmt.Errorf("%w the C library as a shared object", ErrLacking)
	}
	return nil
}

// allInC runs the C versions of the kernels, and any operators, on a C pool of its own.
func allInC(threads int, operators operators) (runner, error) {
	pool, err := newCPool(threads)
	if err != nil {
		return runner{}, err
	}
	return runner{close: pool.Destroy, prepare: func(loops []work.Kernels) func() {
		cLoops, handle := inC(loops), pool.Handle()
		return func() {
			for n := range loops {
				k := &loops[n]
				if k.IsOperator() {
					operators[k](handle)
				} else {
					C.run_on_pool(handle, C.size_t(threads), false, &cLoops[n])
				}
			}
		}
	}}, findFunctions()
}

// withCKernels changes r to run the C versions of the kernels, through a legacyabi handle or inside
// Lend. If the name has "alternate", only every second loop runs in C.
func withCKernels(r runner, pool *pp.Pool, name nameParts) (runner, error) {
	call := func(cLoops []C.Loop) func() {
		if name.has("lend") {
			threads := C.size_t(pool.Threads())
			use := func(handle unsafe.Pointer) { C.run_on_pool(handle, threads, false, &cLoops[0]) }
			return func() { check(pool.Lend(use)) }
		}
		handleOf := legacyabi.Handle
		if name.has("concurrent") {
			handleOf = legacyabi.ConcurrentHandle
		}
		handle := C.legacy_pthreadpool_t(handleOf(pool))
		return func() { C.run_legacy(handle, &cLoops[0], C.size_t(len(cLoops))) }
	}
	inGo := r.prepare
	r.prepare = func(loops []work.Kernels) func() {
		cLoops := inC(loops)
		if !name.has("alternate") {
			return call(cLoops)
		}
		var calls []func()
		for n := 0; n < len(loops); n += 2 {
			calls = append(calls, inGo(loops[n:n+1]), call(cLoops[n+1:n+2]))
		}
		return func() {
			for _, call := range calls {
				call()
			}
		}
	}
	if name.has("lend") {
		return r, findFunctions()
	}
	return r, nil
}
