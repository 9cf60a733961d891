package sched

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

func TestTheWatchdogBringsEveryWorkerToALoopThatWasPutOff(t *testing.T) {
	s := newScheduler(4, 0)
	*s.fixedHelp = policy.HelpLater
	serveAll(t, s)
	for range 20 {
		await(func() bool { return s.asleep.countBelow(4) == 3 })
		var arrived sync.WaitGroup
		arrived.Add(4)
		run(t, s, 4, func(Block, int) {
			arrived.Done()
			arrived.Wait()
		})
	}
	assert.EqualValues(t, 20*3, s.Stats().WakeUps)
	await(func() bool { return s.watchdog.due.Load() == int64(Forever) }) // an idle pool has no timer set
}

func TestALoopThatIsPutOffLeavesTheQueue(t *testing.T) {
	s := newScheduler(2, 0)
	during(t, s, 2, func() { assert.True(t, s.Wanted()) })
	*s.fixedHelp = policy.HelpLater
	s.watchdog.due.Store(0) // as if it were set, so that it never fires
	during(t, s, 2, func() { assert.False(t, s.Wanted()) })
}

func TestALoopWithASpareRecordIsNeverPutOff(t *testing.T) {
	s := newScheduler(2, 0)
	*s.fixedHelp = policy.HelpLater
	s.watchdog.due.Store(0)
	s.records.kept = s.records.kept[:0]
	during(t, s, 2, func() { assert.True(t, s.Wanted()) })
}

func TestALoopThatBeginsAloneRunsEachTileOnceWhereverItTurnsSlow(t *testing.T) {
	s := newScheduler(3, 0)
	*s.fixedHelp = policy.HelpIfSlow
	serveAll(t, s)
	for _, kind := range []Kind{Tiled, Merged, Aligned} {
		for _, tiles := range []int{2, 3, 7, 1000} {
			for _, slow := range []int{-1, 0, 1, tiles / 2, tiles - 1} {
				runs := make([]atomic.Int32, tiles)
				body := blockFunc(func(block Block, _ int) {
					for tile := block.First; tile < block.End; tile++ {
						runs[tile].Add(1)
					}
					if block.First <= slow && slow < block.End {
						time.Sleep(200 * time.Microsecond)
					}
				})
				firstRecord(s).reportIdle() // a late report about an earlier loop
				_, err := Run(s, &body, &Job{Tiles: tiles, Kind: kind, HoldsThread: true})
				require.NoError(t, err)
				require.Zero(t, s.starting.count.Load())
				for tile := range runs {
					require.EqualValues(t, 1, runs[tile].Load(), "kind %d, tile %d of %d, slow %d", kind, tile, tiles, slow)
				}
			}
		}
	}
}

func TestSlowMergedBlocksShrinkSoThatThreadsCanGiveWay(t *testing.T) {
	p := &planOf(1<<20, 2, Aligned).partition
	var s blockSizer
	s.begin(p, 0)
	blockTiles := int(s.most) << p.unitBits
	for clock, want := range []int32{p.maxBlock, p.maxBlock / 8} {
		s.due(blockTiles)
		s.measure(p, time.Duration(clock+1)*8*time.Millisecond)
		assert.InDelta(t, want, s.most, 1)
	}
}

func TestBlocksThatRunAloneEndWhenHelpIsDue(t *testing.T) {
	const us = time.Microsecond
	for kind, want := range map[Kind][4]int{Tiled: {1, 1000, 2, 1}, Merged: {96, 2000, 192, 1}, Aligned: {128, 2048, 256, 64}} {
		sizes := newAloneSizes(&Job{Tiles: 8000, Kind: kind}, 2)
		first := sizes.first()
		quick, slow, late := sizes.next(first, 10, 120*us), sizes.next(first, 40*us-1, 80*us), sizes.next(first, 200*us, -80*us)
		assert.Equal(t, want, [4]int{first, quick, slow, late}, kind)
	}
}

func TestACLoopThatAContextCanStopNeverBeginsAlone(t *testing.T) {
	s := newScheduler(2, 0)
	*s.fixedHelp = policy.HelpIfSlow
	firstRecord(s).policy.Busy = new(marks.Busy)
	ask := func(job Job) policy.Help { return firstRecord(s).askForHelp(blockFunc(nil), &job, 2) }
	assert.Equal(t, policy.HelpIfSlow, ask(Job{Kind: Foreign}))
	assert.Equal(t, policy.HelpLater, ask(Job{Kind: Foreign, CanEnd: true}))
}
