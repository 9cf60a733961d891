package sched

import (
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

// cut says how a loop's tiles form blocks. It counts in units, which are single
// tiles unless there are too many for a share's bounds.
type cut struct {
	tiles, unit        int
	places             int32
	minBlock, maxBlock int32
	shrink             int32 // a block is the rest of its share, shifted right by this
}

// maxUnits leaves room in an int32 for the claims that overshoot.
const maxUnits = 1 << 24

// blockSizes are for a share of the given size. Blocks shrink towards its end, so
// that the threads finish together. A merged block is one call of the kernel, which
// starts the prefetcher cold, so there are fewer of those.
func blockSizes(share int, merged bool) (least, most, shrink int) {
	if merged {
		most = min(share-share/2, max(share/32, 64))
		return (most + 3) / 4, most, 1
	}
	return 1, min(max(share/32, 1), 512), 2
}

// deal cuts the tiles into a share for each place.
func (l *loop) deal(tiles, places int, merged bool) {
	units, unit := tiles, 1
	if tiles > maxUnits {
		unit = (tiles-1)/maxUnits + 1
		units = (tiles-1)/unit + 1
	}
	size, larger := uint32(units)/uint32(places), uint32(units)%uint32(places)
	least, most, shrink := blockSizes(int(size), merged)
	l.cut = cut{tiles, unit, int32(places), int32(least), int32(most), int32(shrink)}
	first := uint64(0)
	for place := range uint32(places) {
		end := first + uint64(size)
		if place < larger {
			end++
		}
		l.shares[place].bounds = first | end<<32
		first = end
	}
	l.unclaimed.fill(places)
}

// claim takes a block from the front of a thread's own share, or from the back of
// another, which disturbs least what that one's thread has in its cache.
func (l *loop) claim(c *cut, from int, own bool) (firstTile, endTile int) {
	bounds := &l.shares[from].bounds
	first, end := unpack(atomic.LoadUint64(bounds))
	size := min(max((end-first)>>c.shrink, c.minBlock), c.maxBlock)
	switch {
	case first >= end:
	case own:
		first, end = unpack(atomic.AddUint64(bounds, uint64(size)) - uint64(size))
	default:
		first, end = unpack(atomic.AddUint64(bounds, -uint64(size)<<32) + uint64(size)<<32)
	}
	if end-first <= size {
		l.unclaimed.remove(from)
	} else if own {
		end = first + size
	} else {
		first = end - size
	}
	if first >= end {
		return 0, 0
	}
	return int(first) * c.unit, int(min(uint(end)*uint(c.unit), uint(c.tiles)))
}

// takePlace finds a helper that has joined a place, of which there is sure to be
// one. A worker prefers the same in every loop, since its cache has that share.
func (l *loop) takePlace(preferred int) int {
	for place := preferred; ; place++ {
		if place >= int(l.places) {
			place = 1 + (place-1)%int(l.places-1)
		}
		if l.shares[place].occupied.CompareAndSwap(false, true) {
			return place
		}
	}
}
