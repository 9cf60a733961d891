package cpthreadpool

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// PanicError is what a loop panics with when a Go kernel has panicked. Its
// Value field is the kernel's panic, and Stack is where that happened. It is
// the same type as in the parent package.
type PanicError = fault.PanicError

type numbers = clib.Numbers

// call is one of the library's loops, with all arguments but pool and kernel.
type call struct {
	function clib.Symbol
	axes     int
	tiled    bool
	numbers  numbers
	flags    Flags
}

func untiled(function clib.Symbol, ranges ...int) call {
	c := call{function: function, axes: len(ranges)}
	copy(c.numbers[:], ranges)
	return c
}

func tiled(function clib.Symbol, rangesThenTiles ...int) call {
	c := untiled(function, rangesThenTiles...)
	c.axes, c.tiled = c.axes/2, true
	return c
}

func parallelize1D(rangeI int, flags Flags) call {
	c := untiled(clib.Parallelize1D, rangeI)
	c.flags = flags
	return c
}

var errNilKernel = errors.New("pthreadpool: kernel is nil")

// check guards against what makes the library divide by zero, loop forever or
// skip tiles.
func (c call) check(hasKernel bool) (empty bool, err error) {
	if !hasKernel {
		return false, errNilKernel
	}
	var storage [4]shape.Axis
	axes := []*shape.Axis{&storage[0], &storage[1], &storage[2], &storage[3]}[:c.axes]
	for n, axis := range axes {
		axis.Range, axis.Tile = c.numbers[n], 1
		if c.tiled {
			axis.Tile = c.numbers[c.axes+n]
		}
	}
	tiles, err := shape.Tiles(shape.Lettered, axes...)
	if err != nil {
		return false, err
	}
	if err := Load(); err != nil {
		return false, err
	}
	if !clib.Has(c.function) {
		return false, fmt.Errorf("pthreadpool: this program's copy of the C library lacks %v; link the whole library", c.function)
	}
	return tiles == 0, nil
}

func (c call) runC(p *Pool, kernel CKernel) error {
	empty, err := c.check(kernel.Function != nil)
	if err == nil && !empty {
		clib.RunCLoop(c.function, p.Handle(), kernel.Function, kernel.Argument, c.numbers, uint32(c.flags))
	}
	return err
}

func (c call) runGo(p *Pool, hasKernel bool, tile func(numbers)) error {
	if empty, err := c.check(hasKernel); err != nil || empty {
		return err
	}
	if bubble.Inside() || clib.Initializing() {
		p = nil // the workers are outside the bubble, or cannot call Go yet
	}
	kernel := &goKernel{tile: tile, flushes: c.flags&DisableDenormals != 0, owner: clib.OwnerOf(p.Handle())}
	kernel.caller = marks.Enter(marks.Kernel, kernel.owner)
	defer kernel.caller.Leave()
	clib.RunGoLoop(c.function, p.Handle(), kernel.run, c.numbers, uint32(c.flags&^DisableDenormals))
	if panicked := kernel.panicked.Load(); panicked != nil {
		panic(panicked)
	}
	return nil
}

// goKernel is a Go function for the length of one loop.
type goKernel struct {
	tile     func(numbers)
	flushes  bool
	owner    *marks.Owner // of any Go pool that has these threads
	caller   *marks.Mark
	panicked atomic.Pointer[PanicError]
}

func (k *goKernel) run(n numbers) {
	if k.panicked.Load() != nil {
		return
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			k.panicked.CompareAndSwap(nil, fault.Capture(recovered))
		}
	}()
	if k.flushes {
		// Not left to C: the runtime could clone a thread in that mode on the way in.
		defer cpu.DisableDenormals().Restore()
	}
	mark := marks.Enter(marks.Kernel|marks.Worker, k.owner)
	defer mark.Leave()
	mark.Outer = k.caller
	k.tile(n)
}
