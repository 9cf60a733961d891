package contend

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

func newCPool(threads int) (*cpthreadpool.Pool, error) {
	if err := cpthreadpool.Load(); err != nil {
		return nil, fmt.Errorf("%w the C library", ErrLacking)
	}
	return cpthreadpool.Create(threads)
}

// crossing runs Go kernels on the C library's scheduler, through package cpthreadpool. Every tile
// is a call from C into Go. It can run only the replays.
func crossing(threads int) (runner, error) {
	pool, err := newCPool(threads)
	return runner{close: pool.Destroy, prepare: each(func(k *work.Kernels) {
		switch k.Shape {
		case work.Tiled1D:
			check(pool.Compute1DTiled(k.RangeI, k.TileI, k.Two))
		case work.Plain2D:
			check(pool.Compute2D(k.RangeI, k.RangeJ, k.Two))
		case work.Tiled2D:
			check(pool.Compute2DTiled(k.RangeI, k.RangeJ, k.TileI, k.TileJ, k.Four))
		}
	})}, err
}
