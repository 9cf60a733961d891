package sched

import (
	"sync"
	"testing"
	"time"
	"unsafe" // for Offsetof

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// playWorker readies a worker whose steps the test takes itself.
func playWorker(t *testing.T, s *Scheduler, id int) *worker {
	w := &s.workers[id]
	w.mark, w.deadline = marks.Enter(marks.Worker, s.Owner), Forever
	t.Cleanup(w.mark.Leave)
	s.policy.NoteWaking()
	w.policy.NoteRunning()
	w.policy.Busy = &marks.Busy{Since: Forever} // so that it never gives way
	t.Cleanup(w.policy.NoteStopping)
	return w
}

// Go puts a header of 8 bytes before a large slice that has pointers.
func TestWhatAHelperNeedsFitsInOneCacheLine(t *testing.T) {
	var s share
	assert.LessOrEqual(t, int(unsafe.Offsetof(s.plan)+unsafe.Sizeof(s.plan)), 64-8)
}

func TestOnlyOneHelperJoinsAnOfferAndOnlyWhileItStands(t *testing.T) {
	s := newScheduler(4, 0)
	l := firstRecord(s)
	assert.False(t, l.shares[1].join(), "before the loop")
	during(t, s, 2, func() {
		assert.False(t, l.shares[2].join(), "past the loop's places")
		assert.True(t, l.shares[1].join())
		assert.False(t, l.shares[1].join())
		assert.False(t, l.shares[1].withdraw(true))
		l.shares[1].abandon()
	})
	assert.False(t, l.shares[1].join(), "after the loop")
	assert.Equal(t, []uint64{2, 0, 0, 0}, s.Stats().TilesByThread)
}

func TestAWorkerThatKeepsItsPlaceNeedsNoAnnouncement(t *testing.T) {
	s := newScheduler(2, 0)
	w := playWorker(t, s, 1)
	for range 10 {
		during(t, s, 2, func() { require.True(t, w.poll()) })
	}
	assert.EqualValues(t, 1, s.alerts.Load())
	assert.Equal(t, []uint64{10, 10}, s.Stats().TilesByThread)
}

func TestALoopThatIsStillQueuedIsAnnouncedOnlyIfAWorkerIsMissing(t *testing.T) {
	s := newScheduler(2, 0)
	announcements := func() int {
		before := s.alerts.Load()
		for range 10 {
			run(t, s, 2, func(Block, int) {})
		}
		return int(s.alerts.Load() - before)
	}
	assert.Equal(t, 10, announcements(), "no thread serves")
	s.serving.Add(1)
	assert.Zero(t, announcements())
	assert.False(t, s.Wanted())
	assert.Equal(t, 1, announcements(), "that look has dropped the record")
}

func TestAWorkerPastALoweredLimitRunsNoTile(t *testing.T) {
	s := newScheduler(4, 0)
	w := playWorker(t, s, 3)
	during(t, s, 2, func() { require.True(t, w.poll()) })
	s.SetLimit(3)
	during(t, s, 2, func() {
		w.poll()
		assert.True(t, s.Wanted(), "it has given up its place")
	})
	assert.Equal(t, []uint64{3, 0, 0, 1}, s.Stats().TilesByThread)
}

func TestLoopsPastTheKeptRecordsAreCountedAndLeaveNothingBehind(t *testing.T) {
	s := newScheduler(2, 0)
	const depth = 1000
	var recurse func(left int)
	recurse = func(left int) {
		if left == 0 {
			assert.Equal(t, depth, s.Stats().RunningLoops)
			return
		}
		during(t, s, 2, func() { recurse(left - 1) })
	}
	recurse(depth)
	assert.Equal(t, Stats{Loops: depth, SerialLoops: depth, Steals: depth, TilesByThread: []uint64{2 * depth, 0}}, s.Stats())
	assert.Len(t, s.records.kept, int(s.queue.length.Load()))
}

func TestALoopIsWithinExactlyThoseThatItBeganInside(t *testing.T) {
	s := newScheduler(2, 0)
	chain := []*loop{newLoop(s)}
	var branches []*loop
	for depth := range 70 {
		next, branch := newLoop(s), newLoop(s)
		next.link(chain[depth])
		branch.link(chain[depth])
		chain, branches = append(chain, next), append(branches, branch)
	}
	for i, inner := range chain {
		for o, outer := range chain {
			require.Equal(t, o < i, inner.within(outer), "%d within %d", i, o)
		}
		for _, branch := range branches {
			require.False(t, inner.within(branch))
		}
	}
}

func TestASectionWakesAWorkerBeforeItsFirstLoop(t *testing.T) {
	needOneSpinner(t)
	s := newScheduler(4, time.Microsecond)
	serveAll(t, s)
	await(func() bool { return s.asleep.countBelow(4) == 3 })
	for s.Stats().WakeUps == 0 { // earlier tests may have left the processors looking taken
		s.Section(func() { assert.LessOrEqual(t, s.Stats().WakeUps, uint64(1), "only one may spin") })
	}
}

// The second worker leaves a record that stays in the queue, so the record's next loop is not announced.
func TestAWorkerThatHasMovedLooksAgainAfterItsFirstBlock(t *testing.T) {
	s := newScheduler(3, 0)
	s.serving.Add(2)
	first, second := playWorker(t, s, 1), playWorker(t, s, 2)
	inAnotherGoroutine := func(look func()) {
		var done sync.WaitGroup
		done.Go(func() { during(t, s, 3, look) })
		done.Wait()
	}
	during(t, s, 3, func() {
		inAnotherGoroutine(func() {
			first.moveIfNeeded()
			second.moveIfNeeded()
			require.NotSame(t, first.position.loop, second.position.loop)
			require.False(t, second.hasReasonToLeave())
			require.True(t, second.position.share().withdraw(true))
			second.moveIfNeeded()
			require.Same(t, first.position.loop, second.position.loop)
		})
		inAnotherGoroutine(func() { assert.True(t, second.shouldLeave()) })
	})
}
