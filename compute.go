package pthreadpool

import (
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Each shape has one body, for the method's kernel and for the Legacy function
// with its argument. Choosing between the two is a branch that always predicts;
// wrapping one in the other would be a second call for every tile.
//
// The methods must not be inlined: in another package the compiler no longer
// knows that the body does not escape, and allocates it.

// Compute1D is the parallel form of
//
//	for i := range rangeI {
//		kernel(i)
//	}
//
// It allocates nothing, and costs an atomic operation for each block of tiles. The
// package's documentation says what all loops guarantee and cost.
//
//go:noinline
func (p *Pool) Compute1D(rangeI int, kernel func(i int), flags ...Flags) {
	run(p, &loop1D[noArgument]{kernel: kernel}, count1D(kernel != nil, rangeI), flags)
}

type loop1D[A any] struct {
	kernel   func(i int)
	function func(A, int)
	argument A
}

// count1D is mustCount in a form that inlines.
func count1D(hasKernel bool, rangeI int) int {
	if !hasKernel || rangeI < 0 {
		mustCount(hasKernel, &shape.Axis{Range: rangeI, Tile: 1}) // panics
	}
	return rangeI
}

func (b loop1D[A]) Run(block sched.Block, _ int) (int, error) {
	// Items can be so small that every jump shows. So here that branch is outside
	// the loop, and the loop is unrolled.
	if b.kernel != nil {
		for i := block.First; ; i += 4 {
			if b.kernel(i); block.Over(i + 1) {
				return i + 1, nil
			}
			if b.kernel(i + 1); block.Over(i + 2) {
				return i + 2, nil
			}
			if b.kernel(i + 2); block.Over(i + 3) {
				return i + 3, nil
			}
			if b.kernel(i + 3); block.Over(i + 4) {
				return i + 4, nil
			}
		}
	}
	for i := block.First; ; i += 4 {
		if b.function(b.argument, i); block.Over(i + 1) {
			return i + 1, nil
		}
		if b.function(b.argument, i+1); block.Over(i + 2) {
			return i + 2, nil
		}
		if b.function(b.argument, i+2); block.Over(i + 3) {
			return i + 3, nil
		}
		if b.function(b.argument, i+3); block.Over(i + 4) {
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
// It costs what [Pool.Compute1D] does, and a division for each block.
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
			if next++; block.Over(next) {
				return next, nil
			}
		}
	}
}
