package sched

import (
	"math/bits"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// share is the tiles that the thread at one place starts on.
type share struct {
	// bounds has the first unclaimed unit in its low half and their end in its high
	// half. The thread at the place raises the one, and others lower the other.
	// It is atomic while the loop is open. Plain stores reset it, as those overlap.
	bounds   uint64
	occupied atomic.Bool // a helper has the place
	_        [cpu.LineSize - 12]byte
}

func unpack(bounds uint64) (first, end int32) { return int32(bounds), int32(bounds >> 32) }

// deal cuts the tiles into a share for each place.
func (l *loop) deal(tiles, places int, merged bool) cut {
	unitBits := max(bits.Len(uint(tiles))-maxUnitBits, 0)
	units := uint32((tiles-1)>>unitBits + 1)
	size, larger := units/uint32(places), units%uint32(places)
	least, most := blockSizes(int(size), merged)
	first := uint64(0)
	for place := range uint32(places) {
		end := first + uint64(size)
		if place < larger {
			end++
		}
		l.shares[place].bounds = first | end<<32
		first = end
	}
	return cut{tiles, int32(least), int32(most), uint16(places), uint8(unitBits), merged}
}

// claim takes a block from the front of a thread's own share, or from the back of
// another, which disturbs least what that one's thread has in its cache. The latter
// compares and swaps: a size from stale bounds could take all that is left.
func (l *loop) claim(c *cut, most int32, from int, own bool) (firstTile, endTile int) {
	bounds := &l.shares[from].bounds
	for {
		seen := atomic.LoadUint64(bounds)
		first, end := unpack(seen)
		size := min(max((end-first)/2, c.minBlock), most)
		switch {
		case first >= end:
			return 0, 0
		case own:
			first, end = unpack(atomic.AddUint64(bounds, uint64(size)) - uint64(size))
			end = min(first+size, end)
		case atomic.CompareAndSwapUint64(bounds, seen, seen-uint64(size)<<32):
			first = max(end-size, first)
		default:
			continue
		}
		if first < end {
			return int(first) << c.unitBits, int(min(uint(end)<<c.unitBits, uint(c.tiles)))
		}
	}
}

// nextShare follows a claim that found a share empty. It returns another that may not
// be, or -1. No thread tries a share again that one has found empty, so the tries that
// fail grow with the threads, and not with their square.
func (l *loop) nextShare(empty int) int {
	l.unclaimed.remove(empty)
	return l.unclaimed.next(empty)
}

// takePlace finds a helper that has joined a place, of which there is sure to be
// one. A worker prefers the same in every loop, since its cache has that share.
func (l *loop) takePlace(preferred, places int) int {
	for place := preferred; ; place++ {
		if place >= places {
			place = 1 + (place-1)%(places-1)
		}
		if l.shares[place].occupied.CompareAndSwap(false, true) {
			return place
		}
	}
}
