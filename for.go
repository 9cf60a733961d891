package pthreadpool

import (
	"context"
	"fmt"

	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

const maxDims = 6

// Dim is one dimension of a [Pool.For] loop.
type Dim struct {
	length, tile int
	dynamic      bool
}

// Untiled is a dimension from 0 to n whose tiles have size 1.
func Untiled(n int) Dim { return Dim{length: n, tile: 1} }

// Tiled is a dimension from 0 to n in tiles of the given size. The last is clipped.
func Tiled(n, tile int) Dim { return Dim{length: n, tile: tile} }

// Dynamic is a dimension from 0 to n whose tiles are multiples of the given size. The last is
// clipped. The pool merges neighbouring tiles into one call of the kernel, so sizes differ from
// run to run, and a serial loop is one call. For one call on each thread, use [Pool.Split].
//
// Today a loop of few tiles makes two calls for each thread. A larger one makes calls of about a
// hundred tiles, and one with thousands of tiles about 32 calls for each thread.
func Dynamic(n, tile int) Dim { return Dim{length: n, tile: tile, dynamic: true} }

// Tile is the part of a [Pool.For] loop that one kernel call covers.
type Tile struct {
	// Start and Size have an entry for each Dim, in order. The rest are 0.
	Start, Size [maxDims]int
	// Thread tells apart the threads in one loop. It is under [Pool.Threads], and no two running
	// tiles of the loop have the same. Loops that overlap or nest reuse the numbers,
	// so [Scratch] space indexed by it must belong to one call of For. A worker usually has the same
	// number in every loop, but not always.
	Thread int
}

// For runs kernel on every tile of 1 to 6 dimensions. In serial order the last
// dimension is the innermost, except that [Dynamic] dimensions go inside all the others.
//
// The first error from a kernel, or the end of ctx, stops new tiles from
// starting. For then waits for the running ones and returns a kernel's error if there was
// one, and otherwise ctx.Err(). A bad argument is an error too, and no tile runs. Otherwise For
// guarantees what every loop does, panics included.
//
// As on a view from [Pool.WithContext], workers carry the profiler labels of ctx.
func (p *Pool) For(ctx context.Context, dims []Dim, kernel func(tile Tile) error, flags ...Flags) error {
	switch {
	case ctx == nil:
		return pool.ErrNilContext
	case kernel == nil:
		return errNilKernel
	case len(dims) < 1 || len(dims) > maxDims:
		return fmt.Errorf("pthreadpool: dims has %d dimensions, but must have 1 to %d", len(dims), maxDims)
	}
	body := forBody{kernel: kernel}
	tiles, err := body.arrange(dims)
	if err != nil {
		return err
	}
	if ctx == context.Background() { // it has neither an end nor labels, so the loop can ignore it
		ctx = nil
	}
	job := sched.Job{Tiles: tiles, Flags: combineFlags(flags)}
	if body.dynamic > 0 {
		job.Kind = sched.Merged
	}
	p.inner().FillJob(&job, ctx)
	if err := job.Contexts.Err(); err != nil {
		return err
	}
	panicked, err := pool.Run(p.inner(), &body, &job)
	p.endLoop(panicked)
	return err
}

// forBody is the body of For.
type forBody struct {
	kernel  func(Tile) error
	rank    uint8          // the number of axes
	dynamic uint8          // the number of Dynamic axes, which come first in order
	order   [maxDims]uint8 // the indices of the axes, from the innermost to the outermost
	axes    [maxDims]shape.Axis
}

func (b *forBody) arrange(dims []Dim) (tiles int, err error) {
	var axes [maxDims]*shape.Axis
	for n, dim := range dims {
		b.axes[n] = axis(dim.length, dim.tile)
		axes[n] = &b.axes[n]
	}
	b.appendToOrder(dims, true)
	b.dynamic = b.rank
	b.appendToOrder(dims, false)
	return shape.Tiles(dimName, axes[:len(dims)]...)
}

// appendToOrder appends either the dynamic dimensions or the others, the last one first.
func (b *forBody) appendToOrder(dims []Dim, dynamic bool) {
	for n := len(dims) - 1; n >= 0; n-- {
		if dims[n].dynamic == dynamic {
			b.order[b.rank] = uint8(n)
			b.rank++
		}
	}
}

func dimName(field string, axis int) string { return fmt.Sprintf("the %s of dims[%d]", field, axis) }

func (b forBody) Run(block sched.Block, place int) (int, error) {
	if b.dynamic > 0 {
		return b.runMerged(block, place)
	}
	tile := Tile{Thread: place}
	b.seek(&tile, block.First)
	innermost := &b.axes[b.order[0]]
	start, size := &tile.Start[b.order[0]], &tile.Size[b.order[0]]
	for next := block.First; ; {
		// The next tile is worked out before this one's call, because copying a Tile that was
		// just written stalls the CPU.
		current := tile
		next++
		if innermost.Range-*start > innermost.Tile {
			*start += innermost.Tile
			*size = innermost.Size(*start)
		} else {
			b.step(&tile)
		}
		err := b.kernel(current)
		if err != nil || block.Over(next) {
			return next, err
		}
	}
}

func (b *forBody) runMerged(block sched.Block, place int) (int, error) {
	tile := Tile{Thread: place}
	for next := block.First; ; {
		b.seek(&tile, next)
		next += b.widen(&tile, block.End-next)
		err := b.kernel(tile)
		if err != nil || block.Over(next) {
			return next, err
		}
	}
}

func (b *forBody) seek(tile *Tile, number int) {
	for _, n := range b.order[:b.rank] {
		tile.Start[n], number = b.axes[n].Seek(number)
		tile.Size[n] = b.axes[n].Size(tile.Start[n])
	}
}

func (b *forBody) step(tile *Tile) {
	for _, n := range b.order[:b.rank] {
		wrapped := b.axes[n].Step(&tile.Start[n])
		tile.Size[n] = b.axes[n].Size(tile.Start[n])
		if !wrapped {
			return
		}
	}
}

// widen grows tile along the dynamic axes into the largest box of at most
// budget consecutive tiles, and returns how many it took in.
func (b *forBody) widen(tile *Tile, budget int) (merged int) {
	merged = 1
	for _, n := range b.order[:b.dynamic] {
		axis, start := &b.axes[n], tile.Start[n]
		toEdge := axis.Count - shape.Divide(start, axis.Tile)
		count := min(shape.Divide(budget, merged), toEdge)
		tile.Size[n] = axis.Range - start
		if count < toEdge {
			tile.Size[n] = count * axis.Tile
		}
		merged *= count
		if count < axis.Count {
			break // only whole rows are consecutive along the next axis
		}
	}
	return merged
}
