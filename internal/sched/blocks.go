package sched

import (
	"math"
	"math/bits"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/policy"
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

// partition says how a loop's tiles form shares and blocks. It counts in units. A unit is one
// tile, or a power of two of them if the loop is Aligned or has too many for a share's word.
type partition struct {
	tiles              int
	minBlock, maxBlock int32
	places             uint16
	unitBits           uint8 // a unit has 1<<unitBits tiles
	timed              bool  // a block, or one call of a Foreign body, should take about blockTime

	timedMerged bool // a merged block should take at most mergedBlockFactor times blockTime

	allInFirstShare bool // the other shares are empty, and their helpers only steal
	firstShareTaken bool // the caller's first block is its whole share, so helpers need not look there
}

const (
	maxUnitCountBits = 24

	// An Aligned loop's unit is the largest power of two, up to 64, that leaves each thread 8 units.
	maxAlignmentBits = 6
	minAlignedUnits  = 8
)

func (p *partition) set(job *Job, places int) {
	tiles, kind := job.Tiles, job.Kind
	p.tiles, p.places = tiles, uint16(places)
	p.unitBits = unitBitsOf(job, places)
	share := int(p.units() / uint32(places))
	least, most := 1, maxTiledBlock(share)
	if kind.Merged() {
		least, most = mergedBlockSizes(share, p.unitBits)
	}
	p.minBlock, p.maxBlock = int32(least), int32(most)
	p.timed = kind == Tiled && most > 1 || kind == Foreign && tiles > places
	// A loop with a context needs short blocks, since only between blocks can it stop.
	p.timedMerged = kind.Merged() && job.CanEnd && most > usualMergedBlock(p.unitBits)
}

func unitBitsOf(job *Job, places int) uint8 {
	unitBits := max(bits.Len(uint(job.Tiles))-maxUnitCountBits, 0)
	if job.Kind == Aligned {
		unitBits = max(unitBits, alignmentBits(job.Tiles, places))
	}
	return uint8(unitBits)
}

func alignmentBits(tiles, places int) int {
	largest := uint32(min(tiles/minAlignedUnits, math.MaxInt32)) / uint32(places)
	return min(bits.Len32(largest|1)-1, maxAlignmentBits)
}

// Alignment is a number whose multiples the blocks of an Aligned loop start at.
func Alignment(tiles, threads int) int { return 1 << alignmentBits(tiles, threads) }

// tracksEmptyShares reports whether threads tell each other which shares are empty. With two
// places, looking at the other share costs less than that.
func (p *partition) tracksEmptyShares() bool { return p.places > 2 }

func (p *partition) units() uint32 { return uint32((p.tiles-1)>>p.unitBits + 1) }

// share gives one place's part of the units from firstUnit on. If they do not divide evenly, the first
// places get one more.
func (p *partition) share(place int, firstUnit int32) (first, end int32) {
	if p.allInFirstShare {
		if place > 0 {
			return 0, 0
		}
		return firstUnit, int32(p.units())
	}
	units := p.units() - uint32(firstUnit)
	size, larger := int(units/uint32(p.places)), int(units%uint32(p.places))
	return firstUnit + int32(place*size+min(place, larger)), firstUnit + int32((place+1)*size+min(place+1, larger))
}

func (p *partition) tilesOf(firstUnit, endUnit int32) (first, end int) {
	return int(firstUnit) << p.unitBits, int(min(uint(endUnit)<<p.unitBits, uint(p.tiles)))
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

// mergedBlockSizes are larger than tiled blocks, since the CPU's prefetcher starts afresh in each
// call of the kernel. A small share is two blocks: three quarters of it, and then the rest.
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

// firstLimit is the most units in a thread's first block, before it knows how slow the tiles are.
func (p *partition) firstLimit() int32 {
	if p.timed {
		return 1
	}
	if p.timedMerged {
		return int32(usualMergedBlock(p.unitBits))
	}
	return p.maxBlock
}

// blockTime is how long a block of slow tiles should take. Claims then cost under 1%, and
// a worker is soon free for other work.
const blockTime = 20 * time.Microsecond

// mergedBlockFactor allows merged blocks a longer time, since small ones make the kernel slower.
const mergedBlockFactor = 10

// blockSizer limits one thread's blocks by the time that its tiles take. It begins with a block
// of one tile, and then reads the clock about once in each blockTime.
type blockSizer struct {
	most  int32         // the most units in the next block
	tiles int           // the tiles that have run since the clock was read
	quota int           // the tiles to run before the clock is read again
	began time.Duration // the first reading of the clock in this loop
	since time.Duration // the latest reading
}

// untimedQuota is the quota of a loop whose blocks are not sized by time. Such a loop reads the
// clock only to know when to give way, so a small one never does.
const untimedQuota = 128

// begin starts the sizing for a new loop. Known is the present time if the thread has it without reading the
// clock, and otherwise 0.
func (s *blockSizer) begin(p *partition, known time.Duration) {
	s.restart(p)
	if s.since == 0 && p.maxBlock == 1 && known != 0 { // the few tiles may be slow, so read the clock after the first
		s.quota, s.since = 1, known
	}
	s.began = s.since
}

func (s *blockSizer) restart(p *partition) {
	s.most, s.tiles, s.quota, s.since = p.firstLimit(), 0, untimedQuota, 0
	if p.timed || p.timedMerged {
		s.quota, s.since = 1, policy.Now()
	}
}

// due counts a block's tiles, and reports whether it is time to measure.
func (s *blockSizer) due(tiles int) bool {
	s.tiles += tiles
	return s.tiles >= s.quota
}

// measure sizes the next blocks by the speed of the tiles since the last reading of the clock.
func (s *blockSizer) measure(p *partition, clock time.Duration) {
	if s.since == 0 {
		s.began, s.since, s.tiles = clock, clock, 0
		return
	}
	units := float32(s.tiles>>p.unitBits) * float32(blockTime) / float32(clock-s.since+1)
	if p.timed {
		s.most = int32(min(max(units, 1), float32(p.maxBlock)))
	}
	if p.timedMerged {
		s.most = int32(min(max(mergedBlockFactor*units, 1), float32(p.maxBlock)))
	}
	if !p.timed && !p.timedMerged { // a thread can give way only between blocks
		most := max(float32(policy.GiveWayAfter/blockTime)*units, float32(usualMergedBlock(p.unitBits)))
		s.most = int32(min(most, float32(p.maxBlock)))
	}
	quota := min(max(units, 1), float32(max(4*p.maxBlock, 64))) // capped, since later tiles may be slower
	s.quota, s.tiles, s.since = int(quota)<<p.unitBits, 0, clock
}
