package sched

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// stream is a caller's loops on a made-up clock.
type stream struct {
	patience
	clock time.Duration
}

// heldBack returns the share of the next 20 ms in which the worker holds back
// from loops that last so long with its help and without.
func (s *stream) heldBack(helped, alone time.Duration) float64 {
	const length = 20 * time.Millisecond
	var held time.Duration
	for end := s.clock + length; s.clock < end; {
		if s.holdsBack {
			s.loops += uint64((s.clock+nap)/alone - s.clock/alone)
			s.clock, held = s.clock+nap, held+nap
			s.afterNap(s.clock)
		} else {
			s.loops++
			s.clock += helped
			s.afterLoop(helped, s.clock)
		}
	}
	return float64(held) / float64(length)
}

func TestAWorkerSettlesOnWhateverIsFasterAndFollowsChanges(t *testing.T) {
	var s stream
	for _, c := range []struct {
		helped, alone time.Duration
		heldBack      float64
	}{{250, 50, 1}, {1000, 1500, 0}, {2000, 1500, 1}, {700, 900, 0}, {900, 400, 1}} {
		s.heldBack(c.helped, c.alone)
		assert.InDelta(t, c.heldBack, s.heldBack(c.helped, c.alone), 0.05, "%+v", c)
	}
}

func TestAWorkerNeverHoldsBackAfterALongLoop(t *testing.T) {
	var s stream
	for !s.holdsBack {
		s.heldBack(250, 50)
	}
	s.afterLoop(longLoop, s.clock)
	assert.Zero(t, s.heldBack(longLoop, 50))
}

func TestATurnIsTimedWithoutTheLoopsOfTheTurnBefore(t *testing.T) {
	p := patience{holdsBack: true, loops: 1000}
	for clock := nap; p.holdsBack; clock += nap {
		p.loops += 4
		p.afterNap(clock)
	}
	assert.Equal(t, nap/4, p.alonePace)
}

func TestAWorkerThatHoldsBackJoinsALoopAtItsSecondLook(t *testing.T) {
	s := New(2, 0, 0)
	shift, w := s.Begin(0), &s.workers[1]
	w.holdsBack = true
	var helped bool
	run(t, s, 2, func(tile, thread int) {
		if tile == 1 {
			helped = thread == 1
			return
		}
		for _, want := range []bool{false, true} {
			aside(func() { w.poll(shift) })
			assert.Equal(t, want, helped)
		}
	})
}
