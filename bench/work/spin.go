package work

import "sync/atomic"

// Checksum is where every call of spin adds its result. It is nil except during a check.
var Checksum *atomic.Uint64

// spin is a chain of dependent operations that no compiler can shorten. It is
// inlined, as in C, so that a tile is one call in both languages.
func spin(x, steps uint64) {
	for ; steps != 0; steps-- {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	if Checksum != nil {
		Checksum.Add(x)
	}
}

// Nothing is the kernel of an Empty loop.
func Nothing(*Loop, int) {}

// Item is the kernel of an Items loop.
func Item(l *Loop, i int) {
	if i >= l.From && i < l.To {
		spin(uint64(i+1), l.Steps>>16)
	}
}

// Tile is the kernel of a Tiled2D loop.
func Tile(l *Loop, i, j, sizeI, sizeJ int) { spin(uint64(i+j+1), uint64(sizeI*sizeJ)*l.Steps>>16) }

// Strip is the kernel of a Tiled1D loop.
func Strip(l *Loop, i, sizeI int) { Tile(l, i, 0, sizeI, 1) }

// Cell is the kernel of a Plain2D loop.
func Cell(l *Loop, i, j int) { Tile(l, i, j, 1, 1) }
