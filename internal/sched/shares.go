package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// share is the tiles that the thread at one place starts on. One cache line holds all that a
// helper needs to begin. An idle worker that holds the place keeps reading that line.
type share struct {
	_ [0]atomic.Uint64 // aligns word on 32-bit systems

	// word has the first unclaimed unit, the end of the unclaimed units, and the two bits below.
	// The thread at the place claims by raising the first unit, and other threads by lowering the end.
	word uint64
	// plan is written by the caller before the offer. Only a helper that has joined reads it.
	plan plan
	_    [cpu.LineSize - 56]byte
}

const (
	offeredBit = 1 << 62 // a helper may join, or has joined
	workingBit = 1 << 63 // a helper has joined
)

// plan is what each thread must know of a loop.
type plan struct {
	body         Body
	partition    partition
	floatMode    cpu.FloatMode
	hasContexts  bool
	canEnd       bool // one of the contexts may end
	panicOnFault bool // the caller's setting of debug.SetPanicOnFault
}

func (p *plan) set(body Body, job *Job, places int) {
	p.body, p.floatMode, p.panicOnFault = body, job.FloatMode, fault.PanicsOnFault()
	p.hasContexts, p.canEnd = !job.Contexts.Empty(), job.CanEnd
	p.partition.set(job, places)
}

func pack(first, end int32) uint64 { return uint64(first) | uint64(end)<<32 }

func unpack(word uint64) (first, end int32) {
	return int32(word), int32(word &^ (offeredBit | workingBit) >> 32)
}

func (s *share) offered() bool { return atomic.LoadUint64(&s.word)&offeredBit != 0 }
func (s *share) working() bool { return atomic.LoadUint64(&s.word)&workingBit != 0 }

func (s *share) hasTiles() bool { return hasTiles(atomic.LoadUint64(&s.word)) }

func hasTiles(word uint64) bool {
	first, end := unpack(word)
	return first < end
}

// deal gives the caller its first block, and offers a share to each other place. The tiles before
// firstTile have run already. If each place gets one tile, the caller gets largestTile.
func (l *loop) deal(p *plan, firstTile, largestTile int) {
	c := &p.partition
	c.allInFirstShare = l.scheduler.reserved.Load() > 0 // so a loop that no worker joins runs in order
	firstUnit, callersShare := int32(firstTile>>c.unitBits), 0
	if c.tiles == int(c.places) && firstTile == 0 && !c.allInFirstShare {
		callersShare = largestTile
	}
	start, end := c.share(callersShare, firstUnit)
	taken := start + blockSize(end-start, c.minBlock, c.firstLimit())
	c.firstShareTaken = taken == end
	l.shares[0].word = pack(taken, end) // no other thread is in the loop before the first offer
	if c.tracksEmptyShares() {
		l.emptied.clear()
	}
	for place := 1; place < int(c.places); place++ {
		share := place
		if place == callersShare {
			share = 0
		}
		first, end := c.share(share, firstUnit)
		l.shares[place].offer(p, first, end)
	}
	if c.tracksEmptyShares() {
		l.emptied.clear() // again, since a quick helper may have found a share that was not yet dealt
	}
	l.runner.first, l.runner.end = c.tilesOf(start, taken)
}

// offer is called by the caller, on a share that has no offer.
func (s *share) offer(p *plan, first, end int32) {
	s.plan = *p
	atomic.SwapUint64(&s.word, pack(first, end)|offeredBit)
}

// join reports whether there was an offer. If so the helper is in the loop until it leaves.
func (s *share) join() bool {
	seen := atomic.LoadUint64(&s.word)
	return seen&(offeredBit|workingBit) == offeredBit && atomic.CompareAndSwapUint64(&s.word, seen, seen|workingBit)
}

// finish is how a helper leaves once it has found no tile left, or the loop has stopped.
func (s *share) finish() {
	s.plan.body = nil // an idle pool must not keep the kernel alive
	atomic.SwapUint64(&s.word, 0)
}

// abandon is how a helper leaves early. The offer stands, with whatever tiles are left.
func (s *share) abandon() { atomic.AndUint64(&s.word, ^uint64(workingBit)) }

// withdraw ends an offer, and reports whether it did. The offer stays if a helper has joined, or
// if the share has tiles that must still run.
func (s *share) withdraw(stopped bool) bool {
	for {
		seen := atomic.LoadUint64(&s.word)
		if seen&(offeredBit|workingBit) != offeredBit || hasTiles(seen) && !stopped {
			return false
		}
		if atomic.CompareAndSwapUint64(&s.word, seen, 0) {
			s.plan.body = nil
			return true
		}
	}
}

// claim takes a block from the front of a thread's own share. From another thread's share it
// takes the back, far from the tiles that the owner is working on.
func (s *share) claim(least, most int32, own bool) (first, end int32) {
	for {
		seen := atomic.LoadUint64(&s.word)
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
		if atomic.CompareAndSwapUint64(&s.word, seen, rest) {
			return first, end
		}
	}
}

// nextShare returns the share that the thread at place should try after the given empty one, or -1
// once it has tried them all. Helpers skip the shares that others have found empty, so the number
// of failed tries grows with the threads and not with their square. The caller skips none,
// because it must make sure that every tile runs.
func (l *loop) nextShare(c *partition, empty, place int) int {
	maySkip := false
	if c.tracksEmptyShares() {
		l.emptied.add(empty)
		maySkip = place != 0
	}
	for next := empty + 1; ; next++ {
		if next == int(c.places) {
			next = 0
		}
		if next == place {
			return -1
		}
		if next == 0 && c.firstShareTaken {
			continue
		}
		if !maySkip || !l.emptied.has(next) {
			return next
		}
	}
}
