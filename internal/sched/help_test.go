package sched

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWorkerStealsWhatIsOfferedAfterItsShiftHasEnded(t *testing.T) {
	s := New(3, 0, 0)
	shift := s.Begin(0)
	var workers sync.WaitGroup
	var holds [3]atomic.Bool
	var gone, offered, stole atomic.Bool
	workers.Go(func() {
		shift.Serve(1)
		gone.Store(true)
	})
	workers.Go(func() { shift.Serve(2) })
	workers.Go(func() {
		await(s.loops[0].caller.asleep.Load) // it has asked for both chunks
		shift.End()
	})
	run(t, s, 300, func(tile, thread int) {
		switch {
		case tile == 0:
			await(func() bool { return holds[1].Load() && holds[2].Load() })
		case tile == 101:
			holds[1].Store(true)
			await(offered.Load)
		case tile == 201:
			holds[2].Store(true)
			<-shift.Done()
		case tile > 201 && thread == 1:
			stole.Store(true)
		case tile > 201 && !shift.on():
			offered.Store(true)
			await(func() bool { return gone.Load() || stole.Load() })
		}
	})
	workers.Wait()
	assert.True(t, stole.Load())
}

func TestAWorkerThatComesBackToStealStaysOutOfALaterLoop(t *testing.T) {
	s := New(4, 0, 0)
	s.reserve(2)
	l, w := s.loops[1], &s.workers[2] // lane 1 of slot 1
	var looking, nextLoop atomic.Bool
	s.observe = func(e event, thread int) {
		if e.kind == eventProbe && thread == 2 {
			looking.Store(true)
			await(nextLoop.Load)
		}
	}
	var helper sync.WaitGroup
	run(t, s, 4, func(tile, _ int) {
		if tile == 0 {
			helper.Go(func() { w.help(l, l.ticket()) })
			await(looking.Load)
		}
	})
	run(t, s, 100, func(tile, thread int) {
		assert.Zero(t, thread)
		if tile == 0 {
			nextLoop.Store(true)
			helper.Wait()
		}
	})
}

func TestAWorkerStaysWithItsLoopWhenTheLimitRises(t *testing.T) {
	s := New(4, 0, 0)
	s.SetLimit(3)
	s.reserve(2) // in slot 1, the limit decides a worker's lane
	var ran [4]int
	run(t, s, 30, func(tile, thread int) {
		if ran[thread]++; tile == 0 {
			aside(func() { s.workers[1].help(s.loops[1], s.loops[1].ticket()) })
		} else {
			s.SetLimit(4)
		}
	})
	assert.Equal(t, [4]int{1, 29}, ran)
}

func TestAWorkerPastTheLimitCannotJoin(t *testing.T) {
	s := New(4, 0, 0)
	l := s.loops[0]
	seen := l.publish(nil, Job{Tiles: 4}, 0, 4, false)
	s.SetLimit(3)
	assert.True(t, l.join(2, 2, seen))
	assert.False(t, l.join(3, 3, seen))
}

func TestSlotsTakeTurnsAtAWorker(t *testing.T) {
	s := New(2, 0, 0)
	shift := s.Begin(0)
	var helped []int
	// Slot 0 always has a new ticket, as if its caller issued loop after loop.
	run(t, s, 2, func(tile, _ int) {
		if tile == 1 {
			return
		}
		run(t, s, 2, func(tile, thread int) {
			if tile == 1 {
				helped = append(helped, thread)
				return
			}
			for range 2 {
				s.loops[0].offer(0)
				aside(func() { s.workers[1].poll(shift) })
			}
		})
	})
	assert.Equal(t, []int{1}, helped)
}
