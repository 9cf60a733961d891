package sched

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestABriefShiftOutlastsALongTileAndThenEnds(t *testing.T) {
	s := New(3, time.Hour, 0)
	shift := s.Begin(time.Hour)
	var workers, arrived sync.WaitGroup
	workers.Go(func() { shift.Serve(1) })
	arrived.Add(2)
	run(t, s, 2, func(_, thread int) {
		arrived.Done()
		if arrived.Wait(); thread == 1 {
			shift.deadline = now() // only this worker reads it
			shift.StopAwaiting()
			assert.True(t, shift.on())
		}
	})
	workers.Wait()
	assert.False(t, shift.on())
}

func TestAnOverdueShiftEndsOnlyOnceItsLastWorkerHasCome(t *testing.T) {
	s := New(3, 0, 0)
	shift := s.Begin(time.Nanosecond)
	await(func() bool { return shift.overdue(now()) })
	var first sync.WaitGroup
	first.Go(func() { shift.Serve(1) })
	await(func() bool { return s.sleepers.Load() == 1 || !shift.on() })
	assert.True(t, shift.on())
	shift.Serve(2)
	first.Wait()
}

func TestALoopJoinedWhileAWorkerIsAwaitedKeepsAnOverdueShiftOn(t *testing.T) {
	s := New(3, 0, 0)
	shift, w := s.Begin(time.Nanosecond), &s.workers[1]
	w.overdue = true
	run(t, s, 2, func(tile, _ int) {
		if tile == 0 {
			aside(func() { w.poll(shift) })
		} else {
			shift.StopAwaiting()
		}
	})
	assert.True(t, shift.on())
}

func TestAWorkerLeavesAfterTheLoopsThatWereOpenAtTheEndOfItsShift(t *testing.T) {
	for _, offered := range []bool{false, true} {
		s := New(3, 0, 0)
		shift := s.Begin(0)
		var ran [3]int
		run(t, s, 30, func(tile, thread int) {
			if ran[thread]++; tile == 0 {
				shift.End()
				if offered {
					s.loops[0].offer(0)
				}
				aside(func() { shift.Serve(2) })
			}
		})
		assert.Equal(t, [3]int{1, 0, 29}, ran, "with an offer after the end: %v", offered)

		run(t, s, 30, func(tile, thread int) {
			if assert.Zero(t, thread, "a later loop must not keep a worker"); tile == 0 {
				aside(func() { shift.Serve(1) })
			}
		})
	}
}
