package sched

import (
	"math/bits"
	"time"
)

// This file decides the sizes of shares and blocks. That affects speed alone.

// cut says how a loop's tiles form shares and blocks. It counts in units, which are single
// tiles unless there are too many for a share's bounds.
type cut struct {
	tiles              int
	minBlock, maxBlock int32
	places             uint16
	unitBits           uint8 // a unit has 1<<unitBits tiles
	timed              bool  // blocks are also bounded by the time that they take
}

const maxUnitBits = 24

func newCut(tiles, places int, merged bool) cut {
	c := cut{tiles: tiles, places: uint16(places), unitBits: uint8(max(bits.Len(uint(tiles))-maxUnitBits, 0))}
	least, most := blockSizes(int(c.units()/uint32(places)), merged)
	c.minBlock, c.maxBlock, c.timed = int32(least), int32(most), !merged && most > 1
	return c
}

func (c *cut) units() uint32 { return uint32((c.tiles-1)>>c.unitBits + 1) }

// share gives the units of one place. The first places get one more if they do not come out even.
func (c *cut) share(place int) (first, end int32) {
	size, larger := int(c.units()/uint32(c.places)), int(c.units()%uint32(c.places))
	return int32(place*size + min(place, larger)), int32((place+1)*size + min(place+1, larger))
}

func (c *cut) tilesOf(firstUnit, endUnit int32) (first, end int) {
	return int(firstUnit) << c.unitBits, int(min(uint(endUnit)<<c.unitBits, uint(c.tiles)))
}

// blockSize is half of what is left of a share, so that the threads finish together.
func blockSize(left, least, most int32) int32 { return min(max(left/2, least), most, left) }

// blockSizes bound the blocks of a share of the given size. A merged block is one call of the
// kernel, which starts the prefetcher cold, so those are larger. The others stay small
// enough that a few heavy tiles of a huge loop still spread.
func blockSizes(share int, merged bool) (least, most int) {
	if merged {
		most = max(share/32, 96)
		if small := share - share/4; small <= most {
			return small, small
		}
		return most - most/2, most
	}
	if share <= 8 {
		return 1, 1
	}
	return 1, min(share-share/2, max(share/32, 16), 512)
}

// firstLimit bounds a thread's first block.
func (c *cut) firstLimit() int32 {
	if c.timed {
		return 1
	}
	return c.maxBlock
}

// blockTime is how long a block of slow tiles should take. Claims then cost under 1%, and
// a worker is soon free for other work.
const blockTime = 20 * time.Microsecond

// pace bounds one thread's blocks by the time that its tiles take. It begins with one tile,
// and reads the clock only until the loop's own bound is the lower.
type pace struct {
	most  int32
	since time.Duration
}

func (p *pace) begin(c *cut) {
	p.most = c.firstLimit()
	if c.timed {
		p.since = now()
	}
}

func (p *pace) update(c *cut, tiles int) {
	if p.most < c.maxBlock {
		p.measure(c, tiles)
	}
}

func (p *pace) measure(c *cut, tiles int) {
	clock := now()
	units := float32(tiles>>c.unitBits) * float32(blockTime) / float32(clock-p.since+1)
	p.most, p.since = int32(min(max(units, 1), float32(c.maxBlock))), clock
}
