package contend

import (
	"context"
	"fmt"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

const nnpackFlags = pp.DisableDenormals

func ours(variant string, s Setting) (Contender, error) {
	engine := pp.EngineAuto
	if variant == "go" {
		engine = pp.EngineGo
	}
	if variant == "alone" { // unlike plain serial code, it disables denormals
		s.Threads = 1
	}
	pool, err := pp.New(pp.WithThreads(s.Threads), pp.WithEngine(engine))
	if err != nil {
		return Contender{}, err
	}
	c := byMethods(pool, s)
	switch variant {
	case "legacy":
		c = byLegacy(pool, s)
	case "for":
		c = byFor(pool, s)
	}
	closeLoops := c.Close
	c.Close = func() {
		closeLoops()
		check(pool.Close())
	}
	return c, nil
}

func byMethods(pool *pp.Pool, s Setting) Contender {
	return each(s, func(k *work.Kernels) {
		switch k.Shape {
		case work.Empty, work.Items:
			pool.Compute1D(k.RangeI, k.One)
		case work.Tiled1D:
			pool.Compute1DTiled(k.RangeI, k.TileI, k.Two, nnpackFlags)
		case work.Plain2D:
			pool.Compute2D(k.RangeI, k.RangeJ, k.Two, nnpackFlags)
		case work.Tiled2D:
			pool.Compute2DTiled(k.RangeI, k.RangeJ, k.TileI, k.TileJ, k.Four, nnpackFlags)
		}
	})
}

func byLegacy(pool *pp.Pool, s Setting) Contender {
	return each(s, func(k *work.Kernels) {
		switch k.Shape {
		case work.Empty:
			pp.LegacyCompute1D(pool, work.Nothing, k.Loop, k.RangeI)
		case work.Items:
			pp.LegacyCompute1D(pool, work.Item, k.Loop, k.RangeI)
		case work.Tiled1D:
			pp.LegacyCompute1DTiled(pool, work.Strip, k.Loop, k.RangeI, k.TileI, nnpackFlags)
		case work.Plain2D:
			pp.LegacyCompute2D(pool, work.Cell, k.Loop, k.RangeI, k.RangeJ, nnpackFlags)
		case work.Tiled2D:
			pp.LegacyCompute2DTiled(pool, work.Tile, k.Loop, k.RangeI, k.RangeJ, k.TileI, k.TileJ, nnpackFlags)
		}
	})
}

// byFor runs replays only. Its context can be cancelled, the costlier kind.
func byFor(pool *pp.Pool, s Setting) Contender {
	kernels := make([]func(pp.Tile) error, len(s.Loops))
	for n := range s.Loops {
		l := &s.Loops[n]
		kernels[n] = func(t pp.Tile) error {
			work.Tile(l, t.Start[0], t.Start[1], t.Size[0], t.Size[1])
			return nil
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	return Contender{Close: cancel, Run: func() {
		for n, l := range s.Loops {
			check(pool.For(ctx, []pp.Dim{pp.Tiled(l.RangeI, l.TileI), pp.Tiled(l.RangeJ, l.TileJ)}, kernels[n], nnpackFlags))
		}
	}}
}

func cPool(threads int) (*cpthreadpool.Pool, error) {
	if err := cpthreadpool.Load(); err != nil {
		return nil, fmt.Errorf("%w the C library", ErrLacking)
	}
	return cpthreadpool.Create(threads)
}

// crossing is the thin binding, which enters Go once for each tile.
func crossing(s Setting) (Contender, error) {
	pool, err := cPool(s.Threads)
	if err != nil {
		return Contender{}, err
	}
	c := each(s, func(k *work.Kernels) {
		switch k.Shape {
		case work.Empty, work.Items:
			check(pool.Compute1D(k.RangeI, k.One))
		case work.Tiled1D:
			check(pool.Compute1DTiled(k.RangeI, k.TileI, k.Two))
		case work.Plain2D:
			check(pool.Compute2D(k.RangeI, k.RangeJ, k.Two))
		case work.Tiled2D:
			check(pool.Compute2DTiled(k.RangeI, k.RangeJ, k.TileI, k.TileJ, k.Four))
		}
	})
	c.Close = pool.Destroy
	return c, nil
}

// turns runs the loops three times: on one pool, or on three in turn.
func turns(variant string, s Setting) (Contender, error) {
	var pools []Contender
	for range map[string]int{"one": 1, "three": 3}[variant] {
		pool, err := ours("", s)
		if err != nil {
			return Contender{}, err
		}
		pools = append(pools, pool)
	}
	return Contender{
		Run: func() {
			for turn := range 3 {
				pools[turn%len(pools)].Run()
			}
		},
		Close: func() {
			for _, pool := range pools {
				pool.Close()
			}
		},
	}, nil
}
