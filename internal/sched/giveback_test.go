package sched

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type tileFunc func(tile int)

func (tileFunc) Identify() (uintptr, int) { return 0, 0 }
func (tileFunc) Describe(int) Description { return Description{} }

func (f tileFunc) Run(block Block, _ int) (int, error) {
	for tile := block.First; ; tile++ {
		f(tile)
		if block.Over(tile + 1) {
			return tile + 1, nil
		}
	}
}

// The tiles raise the signal themselves, far more often than idle threads would.
func TestEachTileRunsOnceHoweverOftenBlocksAreGivenBack(t *testing.T) {
	s := newScheduler(4, 20*time.Microsecond)
	serveAll(t, s)
	l := firstRecord(s)
	for range 2000 {
		runs := make([]atomic.Int32, 40+rand.IntN(600))
		panicked, err := RunFunc(s, tileFunc(func(tile int) {
			runs[tile].Add(1)
			if rand.IntN(8) == 0 {
				l.reportIdle()
			}
		}), &Job{Tiles: len(runs)})
		require.Nil(t, panicked)
		require.NoError(t, err)
		for tile := range runs {
			if runs[tile].Load() != 1 {
				require.Failf(t, "wrong count", "tile %d of %d ran %d times", tile, len(runs), runs[tile].Load())
			}
		}
	}
}

func TestAThreadKeepsWholeUnitsOfABlockThatItGivesBack(t *testing.T) {
	l := firstRecord(newScheduler(2, 0))
	p := planOf(1<<26+3, 2, Tiled)
	require.EqualValues(t, 3, p.partition.unitBits)
	r := &l.runner
	r.begin(l, 0, p)
	r.first, r.end = p.partition.tiles-30, p.partition.tiles
	r.giveBack()
	assert.Equal(t, 1<<26-24, r.end)
	first, end := p.partition.tilesOf(unpack(l.shares[0].word))
	assert.Equal(t, [2]int{r.end, p.partition.tiles}, [2]int{first, end})
	assert.True(t, l.tilesWereGivenBack())
}
