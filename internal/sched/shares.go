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

	runner runner
	_      [2*cpu.LineSize - 104]byte
}

func pack(first, end int32) uint64 { return uint64(first) | uint64(end)<<32 }

func unpack(bounds uint64) (first, end int32) { return int32(bounds), int32(bounds >> 32) }

// deal cuts the tiles into a share for each place. The caller takes its first block at once.
func (l *loop) deal(c *cut) {
	for place := 1; place < int(c.places); place++ {
		l.shares[place].bounds = pack(c.share(place))
	}
	_, end := c.share(0)
	taken := blockSize(end, c.minBlock, c.firstLimit())
	l.shares[0].bounds = pack(taken, end)
	r := &l.shares[0].runner
	r.first, r.end = c.tilesOf(0, taken)
}

// claim takes a block from the front of a thread's own share, or from the back of
// another, which disturbs least what that one's thread has in its cache.
func (s *share) claim(least, most int32, own bool) (first, end int32) {
	for {
		seen := atomic.LoadUint64(&s.bounds)
		first, end = unpack(seen)
		if first == end {
			return 0, 0
		}
		size := blockSize(end-first, least, most)
		var rest uint64
		if own {
			end, rest = first+size, seen+pack(size, 0)
		} else {
			first, rest = end-size, seen-pack(0, size)
		}
		if atomic.CompareAndSwapUint64(&s.bounds, seen, rest) {
			return first, end
		}
	}
}

// nextShare is the share that the thread at place tries after it has found one empty, or -1
// once it has been round them all. It lets the other threads skip the empty one, so the
// tries that fail grow with the threads and not with their square.
func (l *loop) nextShare(empty, place, places int) int {
	if places > 2 { // a single try costs less than telling of it
		l.emptied.add(empty)
	}
	for next := empty + 1; ; next++ {
		if next == places {
			next = 0
		}
		if next == place {
			return -1
		}
		if !l.emptied.has(next) {
			return next
		}
	}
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
