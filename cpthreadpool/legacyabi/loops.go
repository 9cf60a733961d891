//go:build unix

package legacyabi

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread

#include "blocks.h"
*/
import "C"

import (
	"math"
	"unsafe" // a handle is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// What legacy.c does with a handle. library.go is the same for a real pool.

func createHandle(threads int) unsafe.Pointer {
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
	if e := find(handle); e != nil && e.owned.Load() {
		_ = e.base.Value().Close() // it has no hook or callback that could fail
	}
}

//export legacyabiHandleThreads
func legacyabiHandleThreads(handle unsafe.Pointer) C.size_t {
	threads := viewOf(handle).Threads()
	if e := find(handle); e != nil && e.limit > 0 {
		threads = e.limit // a closed pool has lost its view
	}
	return C.size_t(threads)
}

//export legacyabiRun
func legacyabiRun(handle unsafe.Pointer, loop C.uintptr_t, tiles C.size_t, flags C.uint32_t, inRealPool C.bool) {
	view := viewOf(handle)
	if view == nil {
		return
	}
	job := sched.Job{Tiles: int(min(tiles, math.MaxInt)), Flags: sched.Flags(flags), Kind: sched.Foreign}
	view.Describe(&job, nil)
	concurrent := uintptr(handle)&concurrentBit != 0
	var turn pool.Turn
	if inRealPool {
		// Whoever has this pool's turn, or another's that a worker would ask for,
		// may be waiting in C for the real pool. Package marks cannot see that.
		job.Limit = 1
	} else if !concurrent {
		turn = view.TakeTurn()
	}
	body := cLoop{loop: loop, asksEachTile: !concurrent}
	for ; body.offset < tiles; body.offset += C.size_t(job.Tiles) {
		job.Tiles = int(min(tiles-body.offset, math.MaxInt))
		_, _ = pool.Run(view, &body, &job) // the body cannot fail, and C hears of no context's end
	}
	turn.End() // a panic in a tile ends the program, so this needs no defer
	view.AfterLoop()
}

// cLoop is the body of a loop whose shape and kernel are in C.
type cLoop struct {
	loop   C.uintptr_t // on the C caller's stack; as a pointer, cgo would check it in every call
	offset C.size_t    // of tile 0, since size_t counts further than int

	asksEachTile bool // whether a context has ended
}

func (b cLoop) Run(block sched.Block, _ int) (int, error) {
	returned := false
	defer func() {
		if !returned {
			crash(fault.Capture(recover()))
		}
	}()
	tile := block.First
	for over := false; !over; over = block.Over(tile) {
		tile = b.runFrom(tile, &block)
	}
	returned = true
	return tile, nil
}

// runFrom makes one call of C, and returns the first tile that it did not run. The race
// detector's check of pointers would make block escape to the heap.
//
//go:nocheckptr
func (b cLoop) runFrom(tile int, block *sched.Block) int {
	claims := block.Claims(b.asksEachTile)
	signal := (*C.uint32_t)(unsafe.Pointer(claims.Signal)) // C reads the atomic's only field
	progress := C.legacyabi_run_blocks(b.loop, b.offset, C.struct_legacyabi_progress{C.size_t(tile), C.size_t(block.End)},
		signal, (*C.uint64_t)(claims.Word), C.size_t(claims.Most), C.size_t(claims.Until))
	block.ExtendTo(int(progress.end))
	return int(progress.next)
}

// Describe implements pool.Body.
func (b cLoop) Describe(int) pool.Description {
	loop := C.legacyabi_describe(b.loop)
	d := pool.Description{Kernel: uintptr(loop.function), InC: true, Form: [...]string{"1D", "2D", "3D", "4D"}[loop.rank-1]}
	for n := range loop.rank {
		d.Axes[n] = shape.Axis{Range: int(min(loop.ranges[n], math.MaxInt)), Tile: int(min(loop.tiles[n], math.MaxInt))}
	}
	return d
}

// crash panics where nothing can recover. To go on would skip frames of C, whose locks
// other tiles may be waiting for, and to return would pass off half a result.
func crash(panicked *fault.PanicError) {
	go panic(panicked)
	select {}
}
