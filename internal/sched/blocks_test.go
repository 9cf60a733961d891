package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

func planOf(tiles, places int, kind Kind) *plan {
	p := new(plan)
	p.partition.set(&Job{Tiles: tiles, Kind: kind}, places)
	return p
}

func TestAShareOfFastTilesTakesFewClaims(t *testing.T) {
	l := firstRecord(newScheduler(2, 0))
	for _, c := range []struct {
		tiles, claims int
		kind          Kind
	}{{16, 8, Tiled}, {128, 18, Tiled}, {100_000, 107, Tiled}, {192, 2, Merged}, {100_000, 34, Merged}} {
		p, claims := planOf(c.tiles, 2, c.kind), 0
		l.deal(p, 0, 0)
		for {
			first, end := l.shares[1].claim(p.partition.minBlock, p.partition.maxBlock, true)
			if first == end {
				break
			}
			claims++
		}
		assert.Equal(t, c.claims, claims, "%+v", c)
	}
}

func TestSlowTilesAreClaimedOneAtATime(t *testing.T) {
	run(t, newScheduler(2, 0), 100, func(block Block, _ int) {
		assert.Equal(t, block.First+1, block.End)
		for start := policy.Now(); policy.Now()-start < blockTime; { // a sleep can be shorter where Go's own clock is coarse
			runtime.Gosched()
		}
	})
}

func TestRacingThievesLeaveAShareItsFirstTileAlone(t *testing.T) {
	l := firstRecord(newScheduler(2, 0))
	var arrivals, together atomic.Int32
	meet := func(times int32) {
		arrivals.Add(1)
		await(func() bool { return arrivals.Load() >= 2*times })
	}
	const rounds = 50_000
	p := planOf(64, 2, Tiled)
	l.deal(p, 0, 0)
	var thieves sync.WaitGroup
	for thief := range 2 {
		thieves.Go(func() {
			for round := range int32(rounds) {
				meet(2*round + 1)
				for first, end := int32(1), int32(2); first < end; {
					first, end = l.shares[1].claim(p.partition.minBlock, p.partition.maxBlock, false)
					if first == 32 && end > 33 {
						together.Add(1)
					}
				}
				meet(2*round + 2)
				if thief == 0 {
					l.deal(p, 0, 0)
				}
			}
		})
	}
	thieves.Wait()
	assert.Zero(t, together.Load())
	assert.True(t, l.shares[1].offered(), "no claim has borrowed from the bits")
}
