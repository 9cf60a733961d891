package sched

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// quietPolicy never finds other goroutines waiting.
func quietPolicy(s *Scheduler) *idlePolicy {
	s.idle.runQueues.nextRead.Store(int64(Forever))
	s.idle.claimPermits()
	return &s.idle
}

func TestSectionsLengthenTheSpinUntilTheLastOneEnds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	s := newScheduler(2, 0)
	p := quietPolicy(s)
	var own spinPermit
	defer own.release()
	p.noteFlags(YieldWorkers)
	assert.False(t, p.maySpin(&own, 0, 0))
	s.Section(func() {
		assert.Panics(t, func() { s.Section(func() { panic("body") }) })
		assert.Equal(t, runtime.NumCPU() > 1, p.maySpin(&own, 0, 9*time.Millisecond))
		assert.False(t, p.maySpin(&own, 0, 10*time.Millisecond))
	})
	assert.False(t, p.maySpin(&own, 0, 0))
}

func TestASpinnerMakesRoomForAnotherPoolAndFollowsGOMAXPROCS(t *testing.T) {
	needOneSpinner(t)
	first, second := &newScheduler(2, time.Hour).idle, &newScheduler(2, time.Hour).idle
	var a, b spinPermit
	defer b.release()
	first.claimPermits()
	assert.True(t, a.hold(first.id, 0))
	assert.True(t, a.hold(first.id, 0), "and keeps it")
	second.claimPermits()
	assert.False(t, b.hold(second.id, 0))
	assert.False(t, a.hold(first.id, 0))
	a.release()
	assert.True(t, b.hold(second.id, 0))
	runtime.GOMAXPROCS(1)
	assert.False(t, b.hold(second.id, time.Second))
}

func TestASpinEndsThoughTheClockStandsStill(t *testing.T) {
	var timer spinTimer
	timer.restart(time.Second)
	readings := 1
	for timer.elapsed(time.Second) < DefaultSpin {
		readings++
	}
	assert.Equal(t, 500, readings)
	assert.Equal(t, time.Microsecond, timer.elapsed(time.Second+time.Microsecond), "a clock that moves is believed")
}

func TestAPermitThatIsNotUsedGoesToAnotherWorker(t *testing.T) {
	needOneSpinner(t)
	p := quietPolicy(newScheduler(2, time.Hour))
	var a, b spinPermit
	defer b.release()
	for clock := time.Duration(0); clock < 5*unusedTooLong; clock += unusedTooLong / 2 {
		assert.True(t, a.hold(p.id, clock))
		assert.False(t, b.hold(p.id, clock))
	}
	assert.True(t, b.hold(p.id, 6*unusedTooLong))
	assert.False(t, a.hold(p.id, 6*unusedTooLong))
}
