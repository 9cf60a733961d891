// Package shape is the arithmetic of tiled loops, and decides the sizes of pools. Tiles are numbered in
// the order of the serial loop, in which the last axis changes fastest.
package shape

import (
	"fmt"
	"math"
	"math/bits"
)

// MaxRank is the most axes that a loop can have.
const MaxRank = 6

// Axis is one dimension of a loop.
type Axis struct {
	Range, Tile int
	Count       int // the number of tiles along the axis, which Tiles sets
}

// Seek takes a tile's number apart, one axis at a time, beginning with the last. It returns the index
// at which the tile starts on this axis, and the number to pass to Seek of the axis before it.
func (a *Axis) Seek(tile int) (start, slower int) {
	slower = Divide(tile, a.Count)
	return (tile - slower*a.Count) * a.Tile, slower
}

// Divide is a/b for numbers that are not negative. Many CPUs divide three times as fast
// in 32 bits as in 64.
func Divide(a, b int) int {
	if uint64(a|b)>>32 == 0 {
		return int(uint32(a) / uint32(b))
	}
	return a / b
}

// Size is the length of the tile that begins at start. The last tile is clipped to the range.
func (a *Axis) Size(start int) int { return min(a.Tile, a.Range-start) }

// Has reports whether start is within the range. It is also false if start has overflowed int in
// stepping past the last tile.
func (a *Axis) Has(start int) bool { return uint(start) < uint(a.Range) }

// Step moves start to the next tile, and reports whether it wrapped to 0.
func (a *Axis) Step(start *int) (wrapped bool) {
	if a.Range-*start <= a.Tile { // start+Tile could overflow
		*start = 0
		return true
	}
	*start += a.Tile
	return false
}

// Names returns the name of the argument that holds an axis's "range" or "tile", for error messages.
type Names func(field string, axis int) string

// Lettered names arguments rangeI, tileJ and so on.
func Lettered(field string, axis int) string { return field + string(rune('I'+axis)) }

// Tiles checks a loop's axes, sets the Count of each, and returns the number of tiles in the loop. A
// loop with an empty range has no tiles, and may then have tile sizes of 0.
func Tiles(name Names, axes ...*Axis) (int, error) {
	empty := false
	for n, axis := range axes {
		if axis.Range < 0 {
			return 0, fmt.Errorf("pthreadpool: %s is %d, but must not be negative", name("range", n), axis.Range)
		}
		empty = empty || axis.Range == 0
	}
	tiles := 1
	for n, axis := range axes {
		if axis.Tile < 0 || axis.Tile == 0 && !empty {
			return 0, fmt.Errorf("pthreadpool: %s is %d, but must be at least 1", name("tile", n), axis.Tile)
		}
		if empty {
			tiles = 0
			continue
		}
		axis.Count = axis.Range
		if axis.Tile > 1 {
			axis.Count = Divide(axis.Range-1, axis.Tile) + 1
		}
		high, low := bits.Mul(uint(tiles), uint(axis.Count))
		if high != 0 || low > math.MaxInt {
			return 0, fmt.Errorf("pthreadpool: %s is %d, which makes the tile count overflow int", name("range", n), axis.Range)
		}
		tiles = int(low)
	}
	return tiles, nil
}
