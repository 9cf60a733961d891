package sched

import (
	"math"
	"math/bits"
	"time"
)

// This file decides the sizes of shares and blocks.

// Kind is how a Body runs a block, which decides how large blocks should be.
type Kind uint8

// The kinds.
const (
	Tiled   Kind = iota // it calls the kernel for each tile
	Foreign             // like Tiled, but each block costs a call into another language
	Merged              // it hands the whole block to one call of the kernel
	Aligned             // like Merged, and blocks start at multiples of a vector's length
)

// Merged reports whether a block is one call of the kernel.
func (k Kind) Merged() bool { return k >= Merged }

// cut says how a loop's tiles form shares and blocks. It counts in units, which are single
// tiles unless the loop is Aligned or has too many for a share's word.
type cut struct {
	tiles              int
	minBlock, maxBlock int32
	places             uint16
	unitBits           uint8 // a unit has 1<<unitBits tiles
	timed              bool  // blocks, and calls of a Foreign body, are bounded by the time that they take

	paced bool // merged blocks are bounded by time too, though less tightly

	allInFirstShare bool // the others are empty, and their helpers only steal
	firstShareTaken bool // the caller took all of it as it dealt, so helpers need not look there
}

const (
	maxUnitCountBits = 24

	// An Aligned loop's unit is the largest power of two, up to 64, that leaves each thread 8.
	maxAlignmentBits = 6
	minAlignedUnits  = 8
)

func (c *cut) set(job *Job, places int) {
	tiles, kind := job.Tiles, job.Kind
	c.tiles, c.places = tiles, uint16(places)
	unitBits := max(bits.Len(uint(tiles))-maxUnitCountBits, 0)
	if kind == Aligned {
		unitBits = max(unitBits, alignmentBits(tiles, places))
	}
	c.unitBits = uint8(unitBits)
	share := int(c.units() / uint32(places))
	least, most := 1, maxTiledBlock(share)
	if kind.Merged() {
		least, most = mergedBlockSizes(share, c.unitBits)
	}
	c.minBlock, c.maxBlock = int32(least), int32(most)
	c.timed = kind == Tiled && most > 1 || kind == Foreign && tiles > places
	// A loop with a context must come between blocks often, to ask it and to give way.
	c.paced = kind.Merged() && job.CanEnd && most > usualMergedBlock(c.unitBits)
}

func alignmentBits(tiles, places int) int {
	largest := uint32(min(tiles/minAlignedUnits, math.MaxInt32)) / uint32(places)
	return min(bits.Len32(largest|1)-1, maxAlignmentBits)
}

// Alignment is a number whose multiples the blocks of an Aligned loop start at.
func Alignment(tiles, threads int) int { return 1 << alignmentBits(tiles, threads) }

// tracksEmptyShares is false where a thread has only one other share to try, which
// costs less than telling of it.
func (c *cut) tracksEmptyShares() bool { return c.places > 2 }

func (c *cut) units() uint32 { return uint32((c.tiles-1)>>c.unitBits + 1) }

// share gives the units of one place. The first places get one more if they do not come out even.
func (c *cut) share(place int) (first, end int32) {
	if c.allInFirstShare {
		if place > 0 {
			return 0, 0
		}
		return 0, int32(c.units())
	}
	size, larger := int(c.units()/uint32(c.places)), int(c.units()%uint32(c.places))
	return int32(place*size + min(place, larger)), int32((place+1)*size + min(place+1, larger))
}

func (c *cut) tilesOf(firstUnit, endUnit int32) (first, end int) {
	return int(firstUnit) << c.unitBits, int(min(uint(endUnit)<<c.unitBits, uint(c.tiles)))
}

// blockSize is half of what is left of a share, so that the threads finish together.
func blockSize(left, least, most int32) int32 { return min(max(left/2, least), most, left) }

// maxTiledBlock is small enough that a run of a few slow tiles falls into several blocks.
func maxTiledBlock(share int) int {
	if share <= 8 {
		return 1
	}
	return min(max(share/32, 4), 512)
}

// mergedBlockSizes are larger, since each call of such a kernel starts the prefetcher cold. A
// small share is two blocks, of three quarters and one.
func mergedBlockSizes(share int, unitBits uint8) (least, most int) {
	most = max(share/32, usualMergedBlock(unitBits))
	threeQuarters := share - share/4
	if threeQuarters <= most {
		return threeQuarters, threeQuarters
	}
	return most - most/2, most
}

// usualMergedBlock is about a hundred tiles, in units.
func usualMergedBlock(unitBits uint8) int { return 95>>unitBits + 1 }

// firstLimit bounds a thread's first block.
func (c *cut) firstLimit() int32 {
	if c.timed {
		return 1
	}
	if c.paced {
		return int32(usualMergedBlock(c.unitBits))
	}
	return c.maxBlock
}

// blockTime is how long a block of slow tiles should take. Claims then cost under 1%, and
// a worker is soon free for other work.
const blockTime = 20 * time.Microsecond

// mergedBlockFactor is how many times as long a merged block may take, if it is paced.
const mergedBlockFactor = 10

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
	p.restart(c)
	p.began = p.since
}

func (p *pace) restart(c *cut) {
	p.most, p.tiles, p.quota, p.since = c.firstLimit(), 0, untimedQuota, 0
	if c.timed || c.paced {
		p.quota, p.since = 1, now()
	}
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
	if c.timed {
		p.most = int32(min(max(units, 1), float32(c.maxBlock)))
	}
	if c.paced {
		p.most = int32(min(max(mergedBlockFactor*units, 1), float32(c.maxBlock)))
	}
	quota := min(max(units, 1), float32(max(4*c.maxBlock, 64))) // the tiles may become slower
	p.quota, p.tiles, p.since = int(quota)<<c.unitBits, 0, clock
}
