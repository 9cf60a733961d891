// Package work describes the synthetic loops that every contender runs, in Go
// here and in C in peers/peer.cc.
package work

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// Shape says which loop function, and which kernel, a Loop has.
type Shape int

// The values are shared with peers/peer.cc.
const (
	Empty   Shape = iota // 1D; the kernel does nothing
	Items                // 1D; items From to To spin, and the rest do not
	Tiled1D              // the rest spin by area, with denormals disabled
	Plain2D
	Tiled2D
)

// Loop is one parallel loop.
type Loop struct {
	Shape                        Shape
	RangeI, RangeJ, TileI, TileJ int
	From, To                     int
	Steps                        uint64 // of spin for each cell, times 65536
}

// Checksum gets the result of every tile that spins, unless it is nil.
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

// Step measures one step of spin.
func Step() (nanoseconds float64) {
	const steps = 200_000
	best := time.Hour
	for range 200 {
		start := time.Now()
		spin(1, steps)
		best = min(best, time.Since(start))
	}
	return float64(best) / steps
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

// Kernels are a loop's kernel as closures, as a Go program would have it.
type Kernels struct {
	*Loop
	One  func(i int)
	Two  func(a, b int)
	Four func(i, j, sizeI, sizeJ int)
}

// Bind makes each loop's closure.
func Bind(loops []Loop) []Kernels {
	kernels := make([]Kernels, len(loops))
	for n := range loops {
		kernels[n] = bind(&loops[n])
	}
	return kernels
}

func bind(l *Loop) Kernels {
	k := Kernels{Loop: l}
	switch l.Shape {
	case Empty:
		k.One = func(int) {}
	case Items:
		k.One = func(i int) { Item(l, i) }
	case Tiled1D:
		k.Two = func(i, sizeI int) { Strip(l, i, sizeI) }
	case Plain2D:
		k.Two = func(i, j int) { Cell(l, i, j) }
	case Tiled2D:
		k.Four = func(i, j, sizeI, sizeJ int) { Tile(l, i, j, sizeI, sizeJ) }
	}
	return k
}

func (l *Loop) columns() int { return (l.RangeJ + l.TileJ - 1) / l.TileJ }

// Tiles counts the loop's tiles.
func (l *Loop) Tiles() int {
	if l.Shape <= Items {
		return l.RangeI
	}
	return (l.RangeI + l.TileI - 1) / l.TileI * l.columns()
}

// Run is the plain loop over tiles first to end, with no division for each.
func (k *Kernels) Run(first, end int) {
	switch k.Shape {
	case Empty, Items:
		for i, kernel := first, k.One; i < end; i++ {
			kernel(i)
		}
	case Tiled1D:
		for i := first * k.TileI; first < end; first, i = first+1, i+k.TileI {
			k.Two(i, min(k.TileI, k.RangeI-i))
		}
	default:
		k.runRows(first, end)
	}
}

func (k *Kernels) runRows(first, end int) {
	two, four, rangeJ, tileJ := k.Two, k.Four, k.RangeJ, k.TileJ
	for i, j := first/k.columns()*k.TileI, first%k.columns()*tileJ; first < end; i, j = i+k.TileI, 0 {
		for sizeI := min(k.TileI, k.RangeI-i); j < rangeJ && first < end; j, first = j+tileJ, first+1 {
			if four != nil {
				four(i, j, sizeI, min(tileJ, rangeJ-j))
			} else {
				two(i, j)
			}
		}
	}
}

// Write sends loops to a contender's process.
func Write(w io.Writer, loops []Loop) error {
	text := fmt.Sprintln(len(loops))
	for _, l := range loops {
		text += fmt.Sprintln(l.Shape, l.RangeI, l.RangeJ, l.TileI, l.TileJ, l.From, l.To, l.Steps)
	}
	_, err := io.WriteString(w, text)
	return err
}

// Read is the other end of Write.
func Read(r io.Reader) ([]Loop, error) {
	var count int
	if _, err := fmt.Fscanln(r, &count); err != nil {
		return nil, err
	}
	loops := make([]Loop, count)
	for n := range loops {
		l := &loops[n]
		if _, err := fmt.Fscanln(r, &l.Shape, &l.RangeI, &l.RangeJ, &l.TileI, &l.TileJ, &l.From, &l.To, &l.Steps); err != nil {
			return nil, err
		}
	}
	return loops, nil
}
