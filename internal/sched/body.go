package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Body is a loop's shape and kernel.
type Body interface {
	// Run runs consecutive tiles at the given place, from block.First on. It asks block.Over
	// after each call of the kernel, and goes on until that is true or the kernel fails.
	// It returns the first tile that it did not run. An error stops the loop.
	Run(block Block, place int) (next int, err error)

	// Identify returns the address of the kernel's code. Size tells apart loops that have equally many tiles but
	// different ranges. Every short loop calls it, so it must be quick.
	Identify() (kernel uintptr, size int)

	// Describe returns the loop's description, without its Kernel. Only packages profile and pooltest need that.
	Describe(tiles int) Description
}

// BodyPointer is *B. It lets a Body go into an interface without a copy.
type BodyPointer[B any] interface {
	*B
	Body
}

// Block is consecutive tiles that one thread has claimed.
type Block struct {
	First, End int

	signal   *atomic.Uint32 // a tile may start without further checks while this is 0
	runner   *runner        // nil in a serial loop
	contexts Contexts
}

// A loop with a context that can end uses alwaysRaised as its signal, so that Over asks the
// context after each tile. Any other serial loop uses neverRaised.
var alwaysRaised, neverRaised = newSignal(1), newSignal(0)

func newSignal(value uint32) *atomic.Uint32 {
	signal := &new([cpu.LineSize / 4]atomic.Uint32)[0] // alone on its cache line
	signal.Store(value)
	return signal
}

// Over reports whether a Body must return rather than run the tile next. At the end of the
// block it claims another. If that one begins at next, Over moves End and the Body goes on.
func (b *Block) Over(next int) bool {
	return b.overIf(next, func() bool { return b.mustReturn(next) })
}

// overIf takes its slow path as a parameter. The compiler rates such a call as cheap, and
// only then inlines Over, which runs after every tile.
func (b *Block) overIf(next int, slowPath func() bool) bool {
	return (next == b.End || b.signal.Load() != 0) && slowPath()
}

// mustReturn is the slow path of Over.
func (b *Block) mustReturn(next int) bool {
	r := b.runner
	if next == b.End {
		if r == nil || !r.claim() || r.first != next {
			return true
		}
		b.End = r.end
	}
	for c := &b.contexts; !c.Empty(); c = c.rest { // this is Contexts.Err, written out to save a call for each tile
		if c.first.Err() != nil {
			return b.mustStop()
		}
	}
	if r == nil {
		return false
	}
	signal := r.loop.signal.Load()
	return signal != 0 && r.mustReturnFor(signal, next)
}

// Stopped reports whether the loop has failed or was cancelled.
func (b *Block) Stopped() bool { return b.signal.Load() != 0 && b.mustStop() }

func (b *Block) mustStop() bool {
	cancelled := b.contexts.Err() != nil
	if b.runner == nil {
		return cancelled
	}
	if cancelled {
		b.runner.loop.stop()
	}
	return b.runner.loop.stopped()
}

// Helpers cannot read a body on the caller's stack, so it is copied to a box on the heap. boxes
// keeps one box for each type of Body that a record has run, so only the first loop allocates.
type boxes []Body

func boxFor[B any, P BodyPointer[B]](cache *boxes) P {
	for _, box := range *cache {
		if found, ok := box.(P); ok {
			return found
		}
	}
	box := P(&new(struct {
		_    [cpu.LineSize]byte
		body B
		_    [cpu.LineSize]byte
	}).body)
	*cache = append(*cache, box)
	return box
}
