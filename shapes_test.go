package pthreadpool_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	pp "github.com/pthreadpool/pthreadpool"
)

// box is one tile: its starts and its sizes.
type box struct{ start, size [4]int }

// dims are a loop's ranges and tile sizes. A shape of rank n reads only the first n of each.
type dims struct{ ranges, tiles [4]int }

// shape is one of the functions that start a loop, in a form that lets one test run on all of them.
// bind makes a kernel that passes each tile to visit, and returns a function that runs a loop with
// that kernel. Making the kernel beforehand means that the function allocates only if the loop
// does.
type shape struct {
	name  string
	rank  int
	tiled bool
	bind  func(visit func(box)) issuer
}

type issuer func(p *pp.Pool, d dims, flags ...pp.Flags)

type visitor func(box)

func (v visitor) at1(i int)                        { v(box{[4]int{i}, [4]int{1}}) }
func (v visitor) at2(i, j int)                     { v(box{[4]int{i, j}, [4]int{1, 1}}) }
func (v visitor) tile1(i, a int)                   { v(box{[4]int{i}, [4]int{a}}) }
func (v visitor) tile2(i, j, a, b int)             { v(box{[4]int{i, j}, [4]int{a, b}}) }
func (v visitor) tile3(i, j, k, a, b, c int)       { v(box{[4]int{i, j, k}, [4]int{a, b, c}}) }
func (v visitor) tile4(i, j, k, l, a, b, c, d int) { v(box{[4]int{i, j, k, l}, [4]int{a, b, c, d}}) }

// method makes the shape for a method of Pool. If visit is nil, the loop gets a nil kernel.
func method[K any](name string, rank int, tiled bool, kernelOf func(visitor) K,
	issue func(p *pp.Pool, r, t [4]int, kernel K, flags []pp.Flags),
) shape {
	return shape{name, rank, tiled, func(visit func(box)) issuer {
		var kernel K
		if visit != nil {
			kernel = kernelOf(visit)
		}
		return func(p *pp.Pool, d dims, flags ...pp.Flags) { issue(p, d.ranges, d.tiles, kernel, flags) }
	}}
}

// legacy makes the shape for a Legacy function. If visit is nil, the loop gets a nil kernel.
func legacy[F any](name string, rank int, tiled bool, function F,
	issue func(p *pp.Pool, function F, v visitor, r, t [4]int, flags []pp.Flags),
) shape {
	return shape{name, rank, tiled, func(visit func(box)) issuer {
		var given F
		if visit != nil {
			given = function
		}
		return func(p *pp.Pool, d dims, flags ...pp.Flags) { issue(p, given, visit, d.ranges, d.tiles, flags) }
	}}
}

var shapes = []shape{
	method("Compute1D", 1, false, func(v visitor) func(int) { return v.at1 },
		func(p *pp.Pool, r, _ [4]int, k func(int), f []pp.Flags) { p.Compute1D(r[0], k, f...) }),
	method("Compute2D", 2, false, func(v visitor) func(int, int) { return v.at2 },
		func(p *pp.Pool, r, _ [4]int, k func(int, int), f []pp.Flags) { p.Compute2D(r[0], r[1], k, f...) }),
	method("Compute1DTiled", 1, true, func(v visitor) func(int, int) { return v.tile1 },
		func(p *pp.Pool, r, t [4]int, k func(int, int), f []pp.Flags) { p.Compute1DTiled(r[0], t[0], k, f...) }),
	method("Compute2DTiled", 2, true, func(v visitor) func(int, int, int, int) { return v.tile2 },
		func(p *pp.Pool, r, t [4]int, k func(int, int, int, int), f []pp.Flags) {
			p.Compute2DTiled(r[0], r[1], t[0], t[1], k, f...)
		}),
	method("Compute3DTiled", 3, true, func(v visitor) func(int, int, int, int, int, int) { return v.tile3 },
		func(p *pp.Pool, r, t [4]int, k func(int, int, int, int, int, int), f []pp.Flags) {
			p.Compute3DTiled(r[0], r[1], r[2], t[0], t[1], t[2], k, f...)
		}),
	method("Compute4DTiled", 4, true, func(v visitor) func(int, int, int, int, int, int, int, int) { return v.tile4 },
		func(p *pp.Pool, r, t [4]int, k func(int, int, int, int, int, int, int, int), f []pp.Flags) {
			p.Compute4DTiled(r[0], r[1], r[2], r[3], t[0], t[1], t[2], t[3], k, f...)
		}),

	legacy("LegacyCompute1D", 1, false, visitor.at1,
		func(p *pp.Pool, fn func(visitor, int), v visitor, r, _ [4]int, f []pp.Flags) {
			pp.LegacyCompute1D(p, fn, v, r[0], f...)
		}),
	legacy("LegacyParallelize1D", 1, false, visitor.at1,
		func(p *pp.Pool, fn func(visitor, int), v visitor, r, _ [4]int, f []pp.Flags) {
			var all pp.Flags
			for _, flag := range f {
				all |= flag
			}
			pp.LegacyParallelize1D(p, fn, v, r[0], all)
		}),
	legacy("LegacyCompute2D", 2, false, visitor.at2,
		func(p *pp.Pool, fn func(visitor, int, int), v visitor, r, _ [4]int, f []pp.Flags) {
			pp.LegacyCompute2D(p, fn, v, r[0], r[1], f...)
		}),
	legacy("LegacyCompute1DTiled", 1, true, visitor.tile1,
		func(p *pp.Pool, fn func(visitor, int, int), v visitor, r, t [4]int, f []pp.Flags) {
			pp.LegacyCompute1DTiled(p, fn, v, r[0], t[0], f...)
		}),
	legacy("LegacyCompute2DTiled", 2, true, visitor.tile2,
		func(p *pp.Pool, fn func(visitor, int, int, int, int), v visitor, r, t [4]int, f []pp.Flags) {
			pp.LegacyCompute2DTiled(p, fn, v, r[0], r[1], t[0], t[1], f...)
		}),
	legacy("LegacyCompute3DTiled", 3, true, visitor.tile3,
		func(p *pp.Pool, fn func(visitor, int, int, int, int, int, int), v visitor, r, t [4]int, f []pp.Flags) {
			pp.LegacyCompute3DTiled(p, fn, v, r[0], r[1], r[2], t[0], t[1], t[2], f...)
		}),
	legacy("LegacyCompute4DTiled", 4, true, visitor.tile4,
		func(p *pp.Pool, fn func(visitor, int, int, int, int, int, int, int, int), v visitor, r, t [4]int, f []pp.Flags) {
			pp.LegacyCompute4DTiled(p, fn, v, r[0], r[1], r[2], r[3], t[0], t[1], t[2], t[3], f...)
		}),
}

// forShape is the shape for Pool.For. It is not in shapes, because only some of their guarantees
// apply to it.
var forShape = method("For", 3, true,
	func(v visitor) func(pp.Tile) error {
		return func(t pp.Tile) error {
			v(box{[4]int(t.Start[:]), [4]int(t.Size[:])})
			return nil
		}
	},
	func(p *pp.Pool, r, t [4]int, k func(pp.Tile) error, f []pp.Flags) {
		dims := []pp.Dim{pp.Tiled(r[0], t[0]), pp.Tiled(r[1], t[1]), pp.Tiled(r[2], t[2])}
		if err := p.For(context.Background(), dims, k, f...); err != nil {
			panic(err)
		}
	})

func eachShape(t *testing.T, test func(t *testing.T, s shape)) {
	for _, s := range append(slices.Clone(shapes), forShape) {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

// In someDims, no range is a multiple of its tile size, so every dimension ends with a smaller
// tile.
var someDims = dims{[4]int{13, 7, 5, 4}, [4]int{2, 3, 2, 3}}

// serialTiles returns the tiles that the shape should run, in the order of plain nested loops.
func (s shape) serialTiles(d dims) []box {
	boxes := []box{{}}
	for n := range s.rank {
		tile := 1
		if s.tiled {
			tile = d.tiles[n]
		}
		var longer []box
		for _, b := range boxes {
			for left := d.ranges[n]; left > 0; left -= tile {
				b.start[n], b.size[n] = d.ranges[n]-left, min(tile, left)
				longer = append(longer, b)
			}
		}
		boxes = longer
	}
	return boxes
}

// record returns the tiles that a loop ran, in the order in which they started.
func (s shape) record(p *pp.Pool, d dims) (boxes []box) {
	var mu sync.Mutex
	s.bind(func(b box) {
		mu.Lock()
		defer mu.Unlock()
		boxes = append(boxes, b)
	})(p, d)
	return boxes
}

func sorted(boxes []box) []box {
	slices.SortFunc(boxes, func(a, b box) int { return slices.Compare(a.start[:], b.start[:]) })
	return boxes
}
