package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

type blockFunc func(block Block, place int)

func (f blockFunc) Run(block Block, place int) (int, error) {
	for {
		end := block.End
		f(block, place)
		if block.Over(end) {
			return end, nil
		}
		block.First = end
	}
}

func newScheduler(threads int, spin time.Duration) *Scheduler {
	return New(Config{Threads: threads, Spin: spin, Owner: new(marks.Owner)})
}

func run(t *testing.T, s *Scheduler, tiles int, body blockFunc) {
	panicked, err := Run(s, &body, &Job{Tiles: tiles})
	assert.Nil(t, panicked)
	assert.NoError(t, err)
}

// during calls look while a loop of two tiles is open and has no helper.
func during(t *testing.T, s *Scheduler, look func()) {
	run(t, s, 2, func(block Block, _ int) {
		if block.First == 0 {
			look()
		}
	})
}

func await(done func() bool) {
	for !done() {
		runtime.Gosched()
	}
}

func TestBitsetWrapsRoundAcrossWords(t *testing.T) {
	b := newBitset(200)
	assert.Equal(t, -1, b.next(0))
	for n := range 130 {
		b.add(n)
	}
	assert.Equal(t, [3]int{130, 64, 0}, [3]int{b.countBelow(200), b.countBelow(64), b.next(130)})
	for n := range 130 {
		if n != 70 {
			require.True(t, b.remove(n))
		}
	}
	assert.False(t, b.remove(71))
	for _, from := range []int{0, 70, 71, 199} {
		assert.Equal(t, 70, b.next(from))
	}
}

func TestASearchForgetsTheLoopsThatHaveEnded(t *testing.T) {
	s := newScheduler(2, 0)
	visits := func() (count int) {
		s.root.each(func(*loop) { count++ })
		return count
	}
	var taken []*loop
	for range 1000 {
		taken = append(taken, s.takeRecord())
	}
	assert.Equal(t, 1000, visits())
	assert.Equal(t, 1000, s.Stats().RunningLoops)
	for _, l := range taken[:999] {
		l.release()
	}
	assert.Equal(t, 10, visits(), "the path to the last")
	taken[999].release()
	assert.Equal(t, 1, visits())
	assert.Same(t, s.root, s.takeRecord())
}

func TestALoopTurnsAwayHelpersThatItHasNoPlaceFor(t *testing.T) {
	s := newScheduler(4, 0)
	l := s.root
	assert.False(t, l.join(), "before it opens")
	during(t, s, func() {
		l.leave(false)
		assert.True(t, l.join())
		assert.False(t, l.join())
		l.leave(false)
		l.leave(false)
	})
	assert.False(t, l.join(), "after it has closed")
}

func TestAWorkerPastALoweredLimitRunsNoTile(t *testing.T) {
	s := newScheduler(4, 0)
	during(t, s, func() {
		s.SetLimit(3)
		s.workers[3].help(s.root) // as if it had chosen an earlier loop in that record
	})
	assert.Equal(t, []uint64{2, 0, 0, 0}, s.Stats().TilesByThread)
}

func TestSectionsLengthenTheSpinUntilTheLastOneEnds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	s := newScheduler(2, 0)
	w := &s.workers[1]
	defer w.permit.release()
	s.claimPermits()
	s.yield.Store(true)
	assert.False(t, w.maySpin(0, 0))
	s.Section(func() {
		assert.Panics(t, func() { s.Section(func() { panic("body") }) })
		assert.Equal(t, runtime.NumCPU() > 1, w.maySpin(0, 9*time.Millisecond))
		assert.False(t, w.maySpin(0, 10*time.Millisecond))
	})
	assert.False(t, w.maySpin(0, 0))
}

func needOneSpinner(t *testing.T) {
	before := runtime.GOMAXPROCS(2)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	if spinnerBudget() != 1 {
		t.Skip("needs two CPUs")
	}
}

func TestASpinnerMakesRoomForAnotherPoolAndFollowsGOMAXPROCS(t *testing.T) {
	needOneSpinner(t)
	first, second := newScheduler(2, time.Hour), newScheduler(2, time.Hour)
	var a, b permit
	defer b.release()
	first.claimPermits()
	assert.True(t, a.hold(first, 0))
	assert.True(t, a.hold(first, 0), "and keeps it")
	second.claimPermits()
	assert.False(t, b.hold(second, 0))
	assert.False(t, a.hold(first, 0))
	a.release()
	assert.True(t, b.hold(second, 0))
	runtime.GOMAXPROCS(1)
	assert.False(t, b.hold(second, time.Second))
}

func TestGiveWayPutsOneWorkerToSleepAndThenNotAgainAtOnce(t *testing.T) {
	needOneSpinner(t)
	s := newScheduler(2, time.Hour)
	w := &s.workers[1]
	defer w.permit.release()
	s.claimPermits()
	s.GiveWay()
	assert.False(t, w.maySpin(0, 0))
	assert.True(t, w.maySpin(0, 0))
	assert.GreaterOrEqual(t, time.Duration(s.nextGiveWay.Load()), giveWayInterval)

	s.nextGiveWay.Store(0)
	runtime.GOMAXPROCS(3)
	s.GiveWay()
	assert.True(t, w.maySpin(0, 0), "the pool leaves a processor free")
}

func TestAShareOfFastTilesTakesFewClaims(t *testing.T) {
	l := newScheduler(2, 0).root
	for _, c := range []struct {
		tiles, claims int
		merged        bool
	}{{16, 8, false}, {128, 8, false}, {100_000, 107, false}, {192, 2, true}, {100_000, 34, true}} {
		cut, claims := newCut(c.tiles, 2, c.merged), 0
		l.deal(&cut)
		for first, end := l.shares[1].claim(cut.minBlock, cut.maxBlock, true); first < end; first, end = l.shares[1].claim(cut.minBlock, cut.maxBlock, true) {
			claims++
		}
		assert.Equal(t, c.claims, claims, "%+v", c)
	}
}

func TestSlowTilesAreClaimedOneAtATime(t *testing.T) {
	run(t, newScheduler(2, 0), 100, func(block Block, _ int) {
		assert.Equal(t, block.First+1, block.End)
		time.Sleep(blockTime)
	})
}

func TestRacingThievesLeaveAShareItsFirstTileAlone(t *testing.T) {
	l := newScheduler(2, 0).root
	var arrivals, together atomic.Int32
	meet := func(times int32) {
		arrivals.Add(1)
		await(func() bool { return arrivals.Load() >= 2*times })
	}
	const rounds = 50_000
	cut := newCut(64, 2, false)
	l.deal(&cut)
	var thieves sync.WaitGroup
	for thief := range 2 {
		thieves.Go(func() {
			for round := range int32(rounds) {
				meet(2*round + 1)
				for first, end := int32(1), int32(2); first < end; {
					if first, end = l.shares[1].claim(cut.minBlock, cut.maxBlock, false); first == 32 && end > 33 {
						together.Add(1)
					}
				}
				if meet(2*round + 2); thief == 0 {
					l.deal(&cut)
				}
			}
		})
	}
	thieves.Wait()
	assert.Zero(t, together.Load())
}

func TestAWorkerFetchesErrandsBetweenBlocks(t *testing.T) {
	s := newScheduler(2, 0)
	var workersBlocks, blocksBeforeErrand atomic.Int32
	post := sync.OnceFunc(func() { s.Post(func() { blocksBeforeErrand.Store(workersBlocks.Load()) }) })
	s.FetchErrands = func() {
		if workersBlocks.Load() > 0 {
			post()
		}
	}
	var worker sync.WaitGroup
	worker.Go(func() { s.Serve(1, 0, Forever) })
	run(t, s, 1000, func(_ Block, place int) {
		if place != 0 {
			workersBlocks.Add(1)
			return
		}
		await(func() bool { return blocksBeforeErrand.Load() > 0 })
	})
	s.Dismiss()
	worker.Wait()
	assert.EqualValues(t, 1, blocksBeforeErrand.Load())
}
