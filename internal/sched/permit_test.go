package sched

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSectionsLengthenTheSpinUntilTheLastOneEnds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	s := New(2, 0, 0)
	w := &s.workers[1]
	defer w.permit.release()
	s.claimPermits()
	w.yield = true
	assert.False(t, w.maySpin(0))
	s.Section(func() {
		assert.Panics(t, func() { s.Section(func() { panic("body") }) })
		assert.Equal(t, runtime.NumCPU() > 1, w.maySpin(9*time.Millisecond))
		assert.False(t, w.maySpin(10*time.Millisecond))
	})
	assert.False(t, w.maySpin(0))
}

func TestASpinnerMakesRoomForAnotherPool(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if spinnerBudget() != 1 {
		t.Skip("needs two CPUs")
	}
	first, second := New(2, time.Hour, 0), New(2, time.Hour, 0)
	var a, b permit
	defer b.release()
	first.claimPermits()
	assert.True(t, a.hold(first))
	assert.True(t, a.hold(first), "and keeps it")
	second.claimPermits()
	assert.False(t, b.hold(second))
	assert.False(t, a.hold(first))
	a.release()
	assert.True(t, b.hold(second))
}

func TestASpinnerMakesRoomForASecondCallerButNotForAnInnerLoop(t *testing.T) {
	s := New(2, time.Hour, 0)
	w := &s.workers[1]
	displaces := func(processors int32) (found []bool) {
		run(t, s, 2, func(tile, _ int) {
			w.lastHelped, w.permit.budget = s.loops[tile], processors-1
			found = append(found, w.displacesACaller())
		})
		return found
	}
	run(t, s, 2, func(int, int) {
		assert.Equal(t, []bool{false, false}, displaces(2))
		aside(func() {
			assert.Equal(t, []bool{true, true}, displaces(2))
			assert.Equal(t, []bool{false, false}, displaces(3))
		})
	})
}

func TestOnlyASectionKeepsAWorkerSpinningBesideASecondCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if spinnerBudget() != 1 {
		t.Skip("needs two CPUs")
	}
	s := New(2, time.Hour, 0)
	shift, w := s.Begin(0), &s.workers[1]
	defer w.permit.release()
	s.claimPermits()
	run(t, s, 2, func(tile, _ int) {
		if tile == 0 {
			aside(func() { w.poll(shift) })
			assert.True(t, w.maySpin(0))
		}
	})
	s.reserve(2) // the first caller is between two loops
	run(t, s, 2, func(int, int) {
		assert.False(t, w.maySpin(0))
		s.Section(func() { assert.True(t, w.maySpin(0)) })
	})
}
