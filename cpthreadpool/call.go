package cpthreadpool

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// PanicError is what a loop panics with when a Go kernel has panicked. Its
// Value field is the kernel's panic, and Stack is where that happened. It is
// the same type as in the parent package.
type PanicError = fault.PanicError

type numbers = binding.Numbers

// call describes a call of one of the library's loops: all its arguments but the pool and the kernel.
type call struct {
	function loader.Symbol
	axes     int
	tiled    bool
	numbers  numbers
	flags    Flags
}

func untiled(function loader.Symbol, ranges ...int) call {
	c := call{function: function, axes: len(ranges)}
	copy(c.numbers[:], ranges)
	return c
}

func tiled(function loader.Symbol, rangesThenTiles ...int) call {
	c := untiled(function, rangesThenTiles...)
	c.axes, c.tiled = c.axes/2, true
	return c
}

func parallelize1D(rangeI int, flags Flags) call {
	c := untiled(loader.Parallelize1D, rangeI)
	c.flags = flags
	return c
}

var errNilKernel = errors.New("pthreadpool: kernel is nil")

// check rejects the arguments that would make the library divide by zero, loop for ever or
// skip tiles. It also loads the library, and reports whether the loop has no tiles.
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
	if !loader.Has(c.function) {
		return false, fmt.Errorf("pthreadpool: this program's copy of the C library lacks %v; link the whole library", c.function)
	}
	return tiles == 0, nil
}

func (c call) runC(p *Pool, kernel CKernel) error {
	empty, err := c.check(kernel.Function != nil)
	if err == nil && !empty {
		binding.RunCLoop(c.function, p.Handle(), kernel.Function, kernel.Argument, c.numbers, uint32(c.flags))
	}
	return err
}

func (c call) runGo(p *Pool, hasKernel bool, tile func(numbers)) error {
	empty, err := c.check(hasKernel)
	if err != nil || empty {
		return err
	}
	if bubble.Inside() || cthread.Initializing() {
		p = nil // run serially, since the pool's threads are outside the synctest bubble or cannot call Go yet
	}
	kernel := &goKernel{tile: tile, floatMode: cpu.CurrentFloatMode(), owner: sharing.OwnerOf(p.Handle())}
	if c.flags&DisableDenormals != 0 {
		kernel.floatMode |= cpu.FlushDenormals
	}
	kernel.caller = marks.Enter(marks.Kernel, kernel.owner)
	defer kernel.caller.Leave()
	binding.RunGoLoop(c.function, p.Handle(), kernel.run, c.numbers, uint32(c.flags))
	panicked := kernel.panicked.Load()
	if panicked != nil {
		panic(panicked)
	}
	return nil
}

// goKernel is a Go kernel with the state of the one loop that it runs in.
type goKernel struct {
	tile      func(numbers)
	floatMode cpu.FloatMode // the caller's, with what the flags add
	owner     *marks.Owner  // of the Go pools that use this C pool, or nil if none does
	caller    *marks.Mark   // each tile counts as inside whatever the loop's caller is inside
	panicked  atomic.Pointer[PanicError]
}

// run is what C calls for each tile. It lets no panic reach C.
func (k *goKernel) run(n numbers) {
	if k.panicked.Load() != nil {
		return
	}
	defer func() {
		recovered := recover()
		if recovered != nil {
			k.panicked.CompareAndSwap(nil, fault.Capture(recovered))
		}
	}()
	if k.floatMode != 0 { // C calls Go in the default mode, whatever the flags
		defer cpu.SetFloatMode(k.floatMode).Restore()
	}
	mark := marks.Enter(marks.Kernel|marks.Worker, k.owner)
	defer mark.Leave()
	mark.Outer = k.caller
	k.tile(n)
}
