package pthreadpool

import (
	"fmt"
	"math"
	"reflect"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Scratch returns a slice of n zero elements for each [Tile.Thread] of the pool's
// loops, or each part of [Pool.Split]. Each slice starts on a 64-byte boundary, shares no cache line with other
// data, and has a capacity of n. Tile.Thread is unique only within one loop, so
// loops that overlap or nest each need their own.
//
// Scratch allocates for each thread, with up to 32 KiB of padding, so keep the
// result between loops. Code that may be given another pool must make it again if its length is
// less than that pool's Threads. It panics if n is negative or the size overflows.
func Scratch[T any](p *Pool, n int) [][]T {
	size := int(reflect.TypeFor[T]().Size())
	most := math.MaxInt / max(size, 1)
	if n < 0 || n > most {
		panic(fmt.Errorf("pthreadpool: Scratch's n is %d, but must be 0 to %d", n, most))
	}
	scratch := make([][]T, p.Threads())
	for thread := range scratch {
		scratch[thread] = makeAligned[T](n, size)
	}
	return scratch
}

// Go puts any larger allocation on pages of its own, and so aligns it.
const largestSmallAllocation = 32 << 10

// makeAligned returns n elements, of size bytes each, on cache lines of their own.
func makeAligned[T any](n, size int) []T {
	if n == 0 || size == 0 {
		return make([]T, n)
	}
	period := cpu.LineSize / min(size&-size, cpu.LineSize) // the fewest elements that fill whole lines
	small := largestSmallAllocation / size
	if n <= small-2*period {
		buffer := make([]T, n+2*period)
		address := reflect.ValueOf(buffer).Pointer()
		for skip := range period {
			if (address+uintptr(skip*size))%cpu.LineSize == 0 {
				return buffer[skip : skip+n : skip+n]
			}
		}
		// Go may put a header before elements that hold pointers, and then perhaps
		// none of them starts a line.
	}
	return make([]T, max(n, small+1))[:n:n]
}
