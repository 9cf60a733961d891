package policy

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

const (
	someLoop, otherLoop = 0x1234_5678, 0x9abc_def0

	us, ms = time.Microsecond, time.Millisecond
	pause  = true
)

func newCaller(t *testing.T) *Caller {
	c := &Caller{Busy: new(marks.Busy)}
	c.Init(newPool(t, 0))
	return c
}

// play has the caller begin a loop, and records it as having taken the given time.
func (c *Caller) play(loop uint32, afterPause bool, took time.Duration, helpers int) Help {
	c.lastEnd = Now() + time.Minute // so no pause is seen, however slowly the test runs
	if afterPause {
		c.lastEnd = -time.Minute
	}
	help := c.BeginLoop(loop)
	c.noteTime(took, helpers)
	return help
}

func repeat(times int, play func() Help) (last Help) {
	for range times {
		last = play()
	}
	return last
}

func TestALoopThatKeepsBeingShortWakesNobody(t *testing.T) {
	c := newCaller(t)
	lone := func() Help { return c.play(someLoop, pause, 15*us, 0) }
	assert.Equal(t, HelpNow, repeat(provingRuns, lone))
	assert.Equal(t, HelpIfSlow, lone())
	assert.Equal(t, HelpNow, c.play(otherLoop, pause, 0, 0))

	c.pool.awake.Add(1)
	assert.Equal(t, HelpNow, lone(), "a worker that is awake costs no wake-up")
	c.pool.awake.Add(-1)

	c.play(someLoop, pause, 100*us, 0)
	assert.Equal(t, HelpNow, lone(), "one slow run is enough")
}

func TestALoopThatHadHelpIsShortOnlyIfAllItsThreadsTogetherWere(t *testing.T) {
	for helpers, want := range []Help{HelpIfSlow, HelpLater, HelpNow} {
		c := newCaller(t)
		assert.Equal(t, want, repeat(100, func() Help { return c.play(someLoop, pause, 25*us, helpers) }), helpers)
	}
}

func TestALoopKeepsItsOffersUntilItHasFinishedAloneFourTimes(t *testing.T) {
	c := newCaller(t)
	setLoad(runtime.GOMAXPROCS(0))
	assert.Equal(t, HelpLater, repeat(100, func() Help { return c.play(someLoop, !pause, us, 1) }))
	alone := func() Help { return c.play(someLoop, !pause, us, 0) }
	assert.Equal(t, HelpLater, repeat(provingRuns, alone))
	assert.Equal(t, HelpIfSlow, alone())
}

func TestALoopThatIsSlowNowAndThenIsRunAloneWronglyOnlyOnce(t *testing.T) {
	c := newCaller(t)
	var answers []Help
	for range 3 {
		repeat(100, func() Help { return c.play(someLoop, pause, 15*us, 0) })
		answers = append(answers, c.play(someLoop, pause, 10*ms, 0))
	}
	assert.Equal(t, []Help{HelpIfSlow, HelpNow, HelpNow}, answers)
}

func TestOneStalledRunIsForgottenInTheEnd(t *testing.T) {
	c := newCaller(t)
	lone := func() Help { return c.play(someLoop, pause, 15*us, 0) }
	lone()
	c.play(someLoop, pause, time.Hour, 1000)
	assert.Equal(t, HelpNow, repeat(990, lone))
	assert.Equal(t, HelpIfSlow, repeat(20, lone))
}

func TestAChainOfShortLoopsWakesWorkersOnlyIfItIsLong(t *testing.T) {
	for loops, want := range map[int]Help{7: HelpIfSlow, 70: HelpNow} {
		c := newCaller(t)
		assert.Equal(t, want, repeat(20, func() Help {
			first := c.play(someLoop, pause, 4*us, 0)
			repeat(loops-1, func() Help { return c.play(otherLoop, !pause, 4*us, 0) })
			return first
		}))
		assert.Equal(t, want == HelpIfSlow, c.BurstMayBeShort())
	}
}

func TestABurstThatWasShortGetsHelpOnceItHasLastedTooLong(t *testing.T) {
	c := newCaller(t)
	repeat(20, func() Help { return c.play(someLoop, pause, 50*us, 0) })
	assert.Equal(t, 70*us, c.TimeAlone())
	further := func() Help { return c.play(someLoop, !pause, 50*us, 0) }
	assert.Equal(t, []Help{HelpIfSlow, HelpIfSlow, HelpNow}, []Help{further(), further(), further()})
}

func TestALongLoopTakesNoSlotFromAShortOne(t *testing.T) {
	var h history
	h.note(someLoop, us, true)
	h.note(someLoop+1, HelpDelay, true)
	assert.NotEqual(t, unknown, h.of(someLoop))
	h.note(someLoop+1, us, true)
	assert.Equal(t, unknown, h.of(someLoop))
}

func TestACallerReadsTheLoadAfterEnoughTimeInLoopsThatLackedAWorker(t *testing.T) {
	c, readings := newCaller(t), 0
	c.pool.countCallers = func() int {
		readings++
		return 1
	}
	load.nextReading.Store(0)
	c.EndLoop(1)
	assert.Zero(t, readings)
	c.BeginLoop(someLoop)
	c.unread = readingInterval
	c.EndLoop(0)
	assert.Equal(t, 1, readings)
}

func TestNoLoopWakesAWorkerAtOnceWhileTheProcessorsAreTaken(t *testing.T) {
	c := newCaller(t)
	setLoad(runtime.GOMAXPROCS(0))
	assert.Equal(t, HelpLater, repeat(100, func() Help { return c.play(someLoop, !pause, 2*ms, 0) }))
	quick := func() Help { return c.play(otherLoop, !pause, 500*us, 0) }
	assert.Equal(t, HelpLater, repeat(4, quick))
	assert.Equal(t, HelpIfSlow, quick())
	assert.Equal(t, ms, c.TimeAlone())

	load.nextReading.Store(int64(Now() - time.Second))
	assert.Equal(t, HelpNow, c.play(someLoop, pause, 0, 0), "the estimate is stale")
}

func TestACallerGivesWayOnceItHasBeenBusyForLong(t *testing.T) {
	for holdsThread, interval := range map[bool]time.Duration{false: ms, true: 2 * ms} {
		c := newCaller(t)
		c.HoldsThread = holdsThread
		assert.False(t, c.MustGiveWay(interval-us))
		assert.True(t, c.MustGiveWay(interval))
		assert.False(t, c.MustGiveWay(time.Second), "it was away until now")
		assert.True(t, c.MustGiveWay(time.Second+interval))
	}
}

func TestACallerThatHasBlockedNeedNotGiveWay(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c := newCaller(t)
	setLoad(1)
	clock := time.Duration(0)
	mustGiveWay := func() bool {
		clock += ms
		return c.MustGiveWay(clock)
	}
	for range 3 {
		c.beginBusyTime(clock)
		await(t, func() bool { return c.witness.state.Load() == hasRun })
		assert.False(t, mustGiveWay())
	}
	await(t, func() bool { // Go may preempt the test, and then the witness runs
		c.beginBusyTime(clock)
		return mustGiveWay()
	})
	await(t, func() bool { return polls.emptyGoroutines.Load() == 0 })
}

func TestAWorkerAndTheLoopsThatItNestsGiveWayOnlyOnceBetweenThem(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	outer, inner := newCaller(t), newCaller(t)
	w := &Worker{Pool: outer.pool, Busy: outer.Busy}
	inner.Busy = outer.Busy
	w.NoteRested(0)
	assert.False(t, inner.MustGiveWay(ms))
	assert.Equal(t, []bool{true, false, false}, []bool{inner.MustGiveWay(2 * ms), outer.MustGiveWay(2 * ms), w.MustGiveWay(2 * ms)})
	assert.True(t, w.MustGiveWay(4*ms))
}
