package sched

import "time"

// This file decides the sizes of blocks. That affects speed alone.

// cut says how a loop's tiles form blocks. It counts in units, which are single
// tiles unless there are too many for a share's bounds.
type cut struct {
	tiles              int
	minBlock, maxBlock int32
	places             uint16
	unitBits           uint8 // a unit has 1<<unitBits tiles
	merged             bool
}

// maxUnitBits leaves room in an int32 for the claims that overshoot.
const maxUnitBits = 24

// blockSizes bound the blocks of a share of the given size. Within them a block is half of
// what is left, so that the threads finish together. A merged block is one call of the
// kernel, which starts the prefetcher cold, so those are larger. The others stay small
// enough that a few heavy tiles of a huge loop still spread.
func blockSizes(share int, merged bool) (least, most int) {
	half := share - share/2
	if merged {
		most = min(half, max(share/32, 64))
		return most - most/2, most
	}
	return 1, min(half, max(share/32, 16), 512)
}

// blockTime is how long a block of slow tiles should take. Claims then cost under 1%, and
// a worker is soon free for another loop or a Lend.
const blockTime = 20 * time.Microsecond

// pace bounds one thread's blocks by the time that its tiles take. It begins with one tile,
// and reads the clock only until the loop's own bound is the lower.
type pace struct {
	most  int32
	since time.Duration
}

func newPace(c *cut) pace {
	if c.merged || c.maxBlock == 1 {
		return pace{most: c.maxBlock}
	}
	return pace{1, now()}
}

func (p *pace) update(c *cut, tiles int) {
	if p.most < c.maxBlock {
		clock := now()
		units := float32(tiles>>c.unitBits) * float32(blockTime) / float32(clock-p.since+1)
		p.most, p.since = int32(min(max(units, 1), float32(c.maxBlock))), clock
	}
}
