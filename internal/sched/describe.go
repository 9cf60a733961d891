package sched

import "github.com/pthreadpool/pthreadpool/internal/shape"

// Describer is a Body that can describe its loop.
type Describer interface {
	// Describe returns the kernel and shape of the loop, which has the given number of tiles.
	Describe(tiles int) Description
}

// Description is a loop's kernel and shape. A profile has one row for each distinct value.
type Description struct {
	Kernel uintptr                   // the address of the kernel's code
	InC    bool                      // the kernel is a C function
	Form   string                    // the kind of loop, such as "2D" or "Range"
	Axes   [shape.MaxRank]shape.Axis // the loop's axes come first, and the others have a Range of 0
}

// identify returns a hash of the loop's kernel and ranges.
func identify(body Body, tiles int) uint32 {
	const goldenRatio = 0x9E3779B97F4A7C15 // Fibonacci hashing
	hash := uint64(tiles) * goldenRatio
	describer, canDescribe := body.(Describer)
	if canDescribe {
		d := describer.Describe(tiles)
		hash = (hash ^ uint64(d.Kernel)) * goldenRatio
		for _, axis := range d.Axes {
			hash = (hash ^ uint64(axis.Range)) * goldenRatio
		}
	}
	return uint32(hash >> 32)
}
