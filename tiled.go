package pthreadpool

import (
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Compute1DTiled is the parallel form of
//
//	for i := 0; i < rangeI; i += tileI {
//		kernel(i, min(tileI, rangeI-i))
//	}
//
//go:noinline
func (p *Pool) Compute1DTiled(rangeI, tileI int, kernel func(i, sizeI int), flags ...Flags) {
	(&tiled1D[noArgument]{kernel: kernel}).start(p, rangeI, tileI, flags)
}

type tiled1D[A any] struct {
	i        shape.Axis
	kernel   func(i, sizeI int)
	function func(A, int, int)
	argument A
}

func (b *tiled1D[A]) start(p *Pool, rangeI, tileI int, flags []Flags) {
	b.i = axis(rangeI, tileI)
	run(p, b, mustCount(b.kernel != nil || b.function != nil, &b.i), flags)
}

func (b tiled1D[A]) Run(block sched.Block, _ int) (int, error) {
	for tile := block.First; ; {
		i := tile * b.i.Tile
		if b.kernel != nil {
			b.kernel(i, b.i.Size(i))
		} else {
			b.function(b.argument, i, b.i.Size(i))
		}
		tile++
		if block.Over(tile) {
			return tile, nil
		}
	}
}

// Compute2DTiled is the parallel form of
//
//	for i := 0; i < rangeI; i += tileI {
//		for j := 0; j < rangeJ; j += tileJ {
//			kernel(i, j, min(tileI, rangeI-i), min(tileJ, rangeJ-j))
//		}
//	}
//
//go:noinline
func (p *Pool) Compute2DTiled(rangeI, rangeJ, tileI, tileJ int, kernel func(i, j, sizeI, sizeJ int), flags ...Flags) {
	(&tiled2D[noArgument]{kernel: kernel}).start(p, rangeI, rangeJ, tileI, tileJ, flags)
}

type tiled2D[A any] struct {
	i, j     shape.Axis
	kernel   func(i, j, sizeI, sizeJ int)
	function func(A, int, int, int, int)
	argument A
}

func (b *tiled2D[A]) start(p *Pool, rangeI, rangeJ, tileI, tileJ int, flags []Flags) {
	b.i, b.j = axis(rangeI, tileI), axis(rangeJ, tileJ)
	run(p, b, mustCount(b.kernel != nil || b.function != nil, &b.i, &b.j), flags)
}

func (b tiled2D[A]) Run(block sched.Block, _ int) (int, error) {
	j, slower := b.j.Seek(block.First)
	for i, next := slower*b.i.Tile, block.First; ; i, j = i+b.i.Tile, 0 {
		for sizeI := b.i.Size(i); b.j.Has(j); j += b.j.Tile {
			sizeJ := b.j.Size(j)
			if b.kernel == nil {
				b.function(b.argument, i, j, sizeI, sizeJ)
			} else {
				b.kernel(i, j, sizeI, sizeJ)
			}
			next++
			if block.Over(next) {
				return next, nil
			}
		}
	}
}

// Compute3DTiled is [Pool.Compute2DTiled] with a third, innermost dimension.
//
//go:noinline
func (p *Pool) Compute3DTiled(rangeI, rangeJ, rangeK, tileI, tileJ, tileK int,
	kernel func(i, j, k, sizeI, sizeJ, sizeK int), flags ...Flags,
) {
	(&tiled3D[noArgument]{kernel: kernel}).start(p, rangeI, rangeJ, rangeK, tileI, tileJ, tileK, flags)
}

type tiled3D[A any] struct {
	i, j, k  shape.Axis
	kernel   func(i, j, k, sizeI, sizeJ, sizeK int)
	function func(A, int, int, int, int, int, int)
	argument A
}

func (b *tiled3D[A]) start(p *Pool, rangeI, rangeJ, rangeK, tileI, tileJ, tileK int, flags []Flags) {
	b.i, b.j, b.k = axis(rangeI, tileI), axis(rangeJ, tileJ), axis(rangeK, tileK)
	run(p, b, mustCount(b.kernel != nil || b.function != nil, &b.i, &b.j, &b.k), flags)
}

func (b tiled3D[A]) Run(block sched.Block, _ int) (int, error) {
	k, slower := b.k.Seek(block.First)
	j, slower := b.j.Seek(slower)
	for i, next := slower*b.i.Tile, block.First; ; k = 0 {
		for sizeI, sizeJ := b.i.Size(i), b.j.Size(j); b.k.Has(k); k += b.k.Tile {
			sizeK := b.k.Size(k)
			if b.kernel == nil {
				b.function(b.argument, i, j, k, sizeI, sizeJ, sizeK)
			} else {
				b.kernel(i, j, k, sizeI, sizeJ, sizeK)
			}
			next++
			if block.Over(next) {
				return next, nil
			}
		}
		if b.j.Step(&j) {
			b.i.Step(&i)
		}
	}
}

// Compute4DTiled is [Pool.Compute3DTiled] with a fourth, innermost dimension.
//
//go:noinline
func (p *Pool) Compute4DTiled(rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int,
	kernel func(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int), flags ...Flags,
) {
	(&tiled4D[noArgument]{kernel: kernel}).start(p, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL, flags)
}

type tiled4D[A any] struct {
	i, j, k, l shape.Axis
	kernel     func(i, j, k, l, sizeI, sizeJ, sizeK, sizeL int)
	function   func(A, int, int, int, int, int, int, int, int)
	argument   A
}

func (b *tiled4D[A]) start(p *Pool, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int, flags []Flags) {
	b.i, b.j, b.k, b.l = axis(rangeI, tileI), axis(rangeJ, tileJ), axis(rangeK, tileK), axis(rangeL, tileL)
	run(p, b, mustCount(b.kernel != nil || b.function != nil, &b.i, &b.j, &b.k, &b.l), flags)
}

func (b tiled4D[A]) Run(block sched.Block, _ int) (int, error) {
	l, slower := b.l.Seek(block.First)
	k, slower := b.k.Seek(slower)
	j, slower := b.j.Seek(slower)
	for i, next := slower*b.i.Tile, block.First; ; l = 0 {
		for sizeI, sizeJ, sizeK := b.i.Size(i), b.j.Size(j), b.k.Size(k); b.l.Has(l); l += b.l.Tile {
			sizeL := b.l.Size(l)
			if b.kernel == nil {
				b.function(b.argument, i, j, k, l, sizeI, sizeJ, sizeK, sizeL)
			} else {
				b.kernel(i, j, k, l, sizeI, sizeJ, sizeK, sizeL)
			}
			next++
			if block.Over(next) {
				return next, nil
			}
		}
		if b.k.Step(&k) && b.j.Step(&j) {
			b.i.Step(&i)
		}
	}
}

func axis(length, tile int) shape.Axis { return shape.Axis{Range: length, Tile: tile} }
