package pthreadpool

import (
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// A body is a loop's shape and kernel, in the form that the scheduler runs. Each shape has one
// body, which serves both the method and the Legacy function. It has a field for either form of
// kernel, and a branch for each tile picks the one that is set. Wrapping one form in the other
// would cost a second call for each tile.
//
// The methods must not be inlined. In another package the compiler would no longer know that the
// body does not escape, and would allocate it.

// Compute1D is the parallel form of
//
//	for i := range rangeI {
//		kernel(i)
//	}
//
// Idle threads take items from busy ones, so the items may differ widely in cost. The
// package's documentation says what all loops guarantee and cost.
//
//go:noinline
func (p *Pool) Compute1D(rangeI int, kernel func(i int), flags ...Flags) {
	p.runFunc(items(kernel), count1D(kernel != nil, rangeI), sched.Tiled, flags)
}

// count1D is mustCount in a form that inlines.
func count1D(hasKernel bool, rangeI int) int {
	if !hasKernel || rangeI < 0 {
		mustCount(hasKernel, &shape.Axis{Range: rangeI, Tile: 1}) // panics
	}
	return rangeI
}

// items is the body of Compute1D. An item can be so small that each jump shows in its time. So
// this shape alone has a separate body for the Legacy form, loop1D, and both unroll their loops.
type items func(i int)

func (kernel items) Run(block sched.Block, _ int) (int, error) {
	for i := block.First; ; i += 4 {
		kernel(i)
		if block.Over(i + 1) {
			return i + 1, nil
		}
		kernel(i + 1)
		if block.Over(i + 2) {
			return i + 2, nil
		}
		kernel(i + 2)
		if block.Over(i + 3) {
			return i + 3, nil
		}
		kernel(i + 3)
		if block.Over(i + 4) {
			return i + 4, nil
		}
	}
}

type loop1D[A any] struct {
	function func(A, int)
	argument A
}

func (b loop1D[A]) Run(block sched.Block, _ int) (int, error) {
	for i := block.First; ; i += 4 {
		b.function(b.argument, i)
		if block.Over(i + 1) {
			return i + 1, nil
		}
		b.function(b.argument, i+1)
		if block.Over(i + 2) {
			return i + 2, nil
		}
		b.function(b.argument, i+2)
		if block.Over(i + 3) {
			return i + 3, nil
		}
		b.function(b.argument, i+3)
		if block.Over(i + 4) {
			return i + 4, nil
		}
	}
}

// Compute2D is the parallel form of
//
//	for i := range rangeI {
//		for j := range rangeJ {
//			kernel(i, j)
//		}
//	}
//
//go:noinline
func (p *Pool) Compute2D(rangeI, rangeJ int, kernel func(i, j int), flags ...Flags) {
	(&loop2D[noArgument]{kernel: kernel}).start(p, rangeI, rangeJ, flags)
}

type loop2D[A any] struct {
	j        shape.Axis
	kernel   func(i, j int)
	function func(A, int, int)
	argument A
}

func (b *loop2D[A]) start(p *Pool, rangeI, rangeJ int, flags []Flags) {
	b.j = shape.Axis{Range: rangeJ, Tile: 1}
	run(p, b, mustCount(b.kernel != nil || b.function != nil, &shape.Axis{Range: rangeI, Tile: 1}, &b.j), flags)
}

func (b loop2D[A]) Run(block sched.Block, _ int) (int, error) {
	j, i := b.j.Seek(block.First)
	for next := block.First; ; i, j = i+1, 0 {
		for ; j < b.j.Range; j++ {
			if b.kernel != nil {
				b.kernel(i, j)
			} else {
				b.function(b.argument, i, j)
			}
			next++
			if block.Over(next) {
				return next, nil
			}
		}
	}
}
