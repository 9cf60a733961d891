package sched

import "github.com/pthreadpool/pthreadpool/internal/shape"

// Description is a loop's kernel and shape. A profile has one row for each distinct value.
type Description struct {
	Kernel uintptr                   // the address of the kernel's code
	InC    bool                      // the kernel is a C function
	Form   string                    // the kind of loop, such as "2D" or "Range"
	Axes   [shape.MaxRank]shape.Axis // the loop's axes come first, and the others have a Range of 0
}

// Describe returns the whole description of a loop that has the given number of tiles.
func Describe(body Body, tiles int) Description {
	d := body.Describe(tiles)
	d.Kernel, _ = body.Identify()
	return d
}

// hashOf differs between loops that have different kernels or sizes.
func hashOf(body Body, tiles int) uint32 {
	const goldenRatio = 0x9E3779B97F4A7C15 // Fibonacci hashing
	kernel, size := body.Identify()
	hash := uint64(tiles) * goldenRatio
	hash = (hash ^ uint64(kernel)) * goldenRatio
	hash = (hash ^ uint64(size)) * goldenRatio
	return uint32(hash >> 32)
}
