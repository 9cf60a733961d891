package sched

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// runFor runs loops of busy tiles, each of 10 µs, until done is true or the time is up.
func runFor(t *testing.T, s *Scheduler, job Job, limit time.Duration, done func() bool) {
	for deadline := now() + limit; !done() && now() < deadline; {
		_, err := RunFunc(s, tileFunc(func(int) {
			for start := now(); now() < start+10*time.Microsecond && !done() && start < deadline; {
				continue
			}
		}), &job)
		require.NoError(t, err)
		if s.YieldDue() {
			s.YieldAsCaller()
		}
	}
}

func TestLoopsWithAContextLetGoOfTheirProcessors(t *testing.T) {
	needOneSpinner(t)
	for name, tiles := range map[string]int{"short loops": 8, "one long loop": 10_000_000} {
		s := newScheduler(2, time.Hour)
		t.Run(name, func(t *testing.T) {
			serveAll(t, s)
			y := &s.yields
			often := func() bool { return y.pauses.Load() >= 5 && y.callerYields.Load() >= 5 }
			runFor(t, s, Job{Tiles: tiles, Contexts: Contexts{first: t.Context()}, CanEnd: true}, time.Minute, often)
			assert.True(t, often())
			assert.True(t, tiles == 8 || s.Stats().Loops == 1)
		})
	}
}

func TestNoWorkerPausesForPlainLoopsOrBesideAFreeProcessor(t *testing.T) {
	needOneSpinner(t)
	s := newScheduler(2, time.Hour)
	serveAll(t, s)
	never := func() bool { return false }
	runFor(t, s, Job{Tiles: 8}, 10*time.Millisecond, never)
	runtime.GOMAXPROCS(3)
	runFor(t, s, Job{Tiles: 8, Contexts: Contexts{first: t.Context()}}, 10*time.Millisecond, never)
	assert.Zero(t, s.yields.pauses.Load())
}

func TestOnlyASlowYieldPutsOffTheCallersNext(t *testing.T) {
	assert.Zero(t, timeToNextYield(4*time.Millisecond))
	assert.Equal(t, 80*time.Millisecond, timeToNextYield(20*time.Millisecond))
}

func TestThreadsYieldInRoundsOnlyWhileTheProgramCallsC(t *testing.T) {
	s := newScheduler(2, 0)
	y, w := &s.yields, &s.workers[1]
	y.cgoCalls.Store(runtime.NumCgoCall())
	assert.False(t, w.mustYield())

	y.cgoCalls.Add(-1) // as if there had been a call since
	w.clock = yieldInterval / 2
	assert.False(t, w.mustYield())
	w.clock = yieldInterval
	assert.True(t, w.mustYield())
	assert.True(t, s.YieldDue())

	s.BeforeC()
	assert.EqualValues(t, 1, y.callerYields.Load())
}

func TestAWakeUpIsFollowedByAnEmptyGoroutine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that it cannot have run yet
	s := newScheduler(2, 0)
	serveAll(t, s)
	await(func() bool { return s.asleep.has(1) })
	runtime.Gosched() // which starts a time slice
	before := runtime.NumGoroutine()
	during(t, s, 2, func() { assert.Equal(t, before+1, runtime.NumGoroutine()) })
}
