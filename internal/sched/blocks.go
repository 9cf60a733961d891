package sched

import (
	"math/bits"
	"time"
)

// This file decides the sizes of shares and blocks. That affects speed alone.

// Kind is how a Body runs a block, which decides how large blocks should be.
type Kind uint8

// The kinds.
const (
	Tiled   Kind = iota // it calls the kernel for each tile
	Merged              // it hands the whole block to one call of the kernel
	Foreign             // like Tiled, but each block costs a call into another language
)

// cut says how a loop's tiles form shares and blocks. It counts in units, which are single
// tiles unless there are too many for a share's bounds.
type cut struct {
	tiles              int
	minBlock, maxBlock int32
	places             uint16
	unitBits           uint8 // a unit has 1<<unitBits tiles
	timed              bool  // blocks, and calls of a Foreign body, are bounded by the time that they take
}

const maxUnitBits = 24

func (c *cut) set(tiles, places int, kind Kind) {
	c.tiles, c.places = tiles, uint16(places)
	c.unitBits = uint8(max(bits.Len(uint(tiles))-maxUnitBits, 0))
	least, most := blockSizes(int(c.units()/uint32(places)), kind == Merged)
	c.minBlock, c.maxBlock = int32(least), int32(most)
	c.timed = kind == Tiled && most > 1 || kind == Foreign && tiles > places
}

// tracksEmptyShares is false where a thread has only one other share to try, which
// costs less than telling of it.
func (c *cut) tracksEmptyShares() bool { return c.places > 2 }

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
// and then reads the clock about once in each blockTime.
type pace struct {
	most         int32 // units in the next block
	tiles, quota int   // run since the clock was read, and to run before it is read again
	began, since time.Duration
}

// untimedQuota spares a small loop the clock if its blocks do not depend on it.
const untimedQuota = 128

func (p *pace) begin(c *cut) {
	p.most, p.tiles, p.quota = c.firstLimit(), 0, untimedQuota
	p.since = 0
	if c.timed {
		p.quota, p.since = 1, now()
	}
	p.began = p.since
}

// due counts a block's tiles, and reports whether it is time to measure.
func (p *pace) due(tiles int) bool {
	p.tiles += tiles
	return p.tiles >= p.quota
}

func (p *pace) measure(c *cut, clock time.Duration) {
	if p.since == 0 {
		p.began, p.since, p.tiles = clock, clock, 0
		return
	}
	units := float32(p.tiles>>c.unitBits) * float32(blockTime) / float32(clock-p.since+1)
	units = max(units, 1)
	if c.timed {
		p.most = int32(min(units, float32(c.maxBlock)))
	}
	quota := min(units, 16*float32(c.maxBlock)) // the tiles may become slower
	p.quota, p.tiles, p.since = int(quota)<<c.unitBits, 0, clock
}
