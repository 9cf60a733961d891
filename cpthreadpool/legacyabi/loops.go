//go:build unix

package legacyabi

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread

#include "run.h"
*/
import "C"

import (
	"math"
	"runtime"
	"sync"
	"unsafe" // a handle is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/handles"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// C calls these functions for the handle of a Go pool. Those for a real pool are in library.go.

// lockThread keeps Go from using the calling C thread to create new threads. They would inherit whatever C has
// set on it, such as an affinity or traps for floating-point exceptions.
func lockThread() (unlock func()) {
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}

// createGoPool starts a pool on the Go engine for C code to own. It returns its handle, or nil on
// failure.
func createGoPool(threads int) unsafe.Pointer {
	p, err := pthreadpool.New(pthreadpool.WithThreads(threads), pthreadpool.WithEngine(pthreadpool.EngineGo))
	if err != nil {
		return nil
	}
	handle := Handle(p)
	find(handle).owned.Store(true)
	return handle
}

//export legacyabiDestroyHandle
func legacyabiDestroyHandle(handle unsafe.Pointer) {
	defer lockThread()()
	e := find(handle)
	if e != nil && e.owned.Load() {
		_ = e.base.Value().Close() // it has no hook or callback that could fail
	}
}

//export legacyabiHandleThreads
func legacyabiHandleThreads(handle unsafe.Pointer) C.size_t {
	threads := viewOf(handle, true).Threads()
	e := find(handle)
	if e != nil && e.limit > 0 {
		threads = e.limit // after Close, viewOf returns the pool itself, which lacks the limit
	}
	return C.size_t(threads)
}

//export legacyabiStopped
func legacyabiStopped(handle unsafe.Pointer) C.bool {
	view := viewOf(handle, true)
	return view == nil || view.Contexts().Err() != nil
}

//export legacyabiFullThreads
func legacyabiFullThreads(handle unsafe.Pointer) C.size_t {
	e := find(handle)
	if e != nil {
		return C.size_t(e.threads)
	}
	return C.size_t(handles.TraitsOf(handle).Threads)
}

// tellCOfHandles must be called before C gets a handle.
var tellCOfHandles = sync.OnceFunc(func() { C.legacyabi_set_handles(handles.Range(), handles.Size) })

// legacyabiRun runs a C loop on the scheduler.
//
//export legacyabiRun
func legacyabiRun(handle unsafe.Pointer, c C.struct_legacyabi_job) {
	defer lockThread()()
	view := viewOf(handle, bool(c.may_stop))
	if view == nil {
		return
	}
	job := sched.Job{
		Tiles: int(min(c.tiles, math.MaxInt)), Flags: sched.Flags(c.flags), Kind: sched.Foreign,
		FloatMode: cpu.FloatMode(c.float_mode), HoldsThread: true,
	}
	if c.dynamic {
		job.Kind = sched.Merged
	}
	view.FillJob(&job, nil)
	var turn pool.Turn
	if c.in_real_pool {
		// The loop takes no turn, because the goroutine that has the turn may be waiting in C for the
		// real pool, and package marks cannot see that wait. It also takes no helpers, because a loop
		// inside a helper's tile could wait for a turn in the same way.
		job.Limit = 1
	} else if !handles.TraitsOf(handle).Concurrent {
		turn = view.TakeTurn()
	}
	body := cLoop{loop: c.loop, kernel: uintptr(c.kernel), size: int(c.size)}
	// A size_t counts further than an int, so a huge loop runs as several jobs.
	for ; body.offset < c.tiles; body.offset += C.size_t(job.Tiles) {
		job.Tiles = int(min(c.tiles-body.offset, math.MaxInt))
		_, _ = pool.Run(view, &body, &job) // the body returns no error, and C asks legacy_pthreadpool_stopped about contexts
	}
	turn.End() // a panic in a tile ends the program, so this needs no defer
}

// cLoop is the body of a loop whose shape and kernel are in C.
type cLoop struct {
	loop   C.uintptr_t // the address of a struct gopool_loop
	offset C.size_t    // the number that the job's tile 0 has in the whole C loop
	kernel uintptr
	size   int
}

// Run implements sched.Body.
func (b cLoop) Run(block sched.Block, place int) (int, error) {
	returned := false
	defer func() {
		if !returned {
			crash(fault.Capture(recover()))
		}
	}()
	tile := block.First
	for over := false; !over; over = block.Over(tile) {
		tile = b.runFrom(tile, &block, place)
	}
	returned = true
	return tile, nil
}

// runFrom runs tiles in one call of C, and returns the first tile that it did not run. Pointer checks
// are off here, because under -race they would move block to the heap.
//
//go:nocheckptr
func (b cLoop) runFrom(tile int, block *sched.Block, place int) int {
	claims := block.Claims()
	signal := (*C.uint32_t)(unsafe.Pointer(claims.Signal)) // C reads the atomic's only field
	progress := C.legacyabi_run_blocks(b.loop, b.offset, C.struct_legacyabi_progress{C.size_t(tile), C.size_t(block.End)},
		signal, (*C.uint64_t)(claims.Word), C.size_t(claims.Most), C.size_t(claims.Until), C.size_t(place))
	block.ExtendTo(int(progress.end))
	return int(progress.next)
}

// Identify implements sched.Body.
func (b cLoop) Identify() (kernel uintptr, size int) { return b.kernel, b.size }

// Describe implements sched.Body.
func (b cLoop) Describe(int) sched.Description {
	loop := C.legacyabi_describe(b.loop)
	d := sched.Description{InC: true, Form: [...]string{"1D", "2D", "3D", "4D", "5D", "6D"}[loop.rank-1]}
	for n := range loop.rank {
		d.Axes[n] = shape.Axis{Range: int(min(loop.ranges[n], math.MaxInt)), Tile: int(min(loop.tiles[n], math.MaxInt))}
	}
	return d
}

// crash ends the program, by panicking on a new goroutine where nothing can recover. Letting the panic
// unwind would skip C frames, which may hold locks that other tiles are waiting for. Returning to C
// would pass off half a result as a whole one.
func crash(panicked *fault.PanicError) {
	go panic(panicked)
	select {}
}
