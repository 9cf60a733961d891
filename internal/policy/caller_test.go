package policy

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const someLoop, otherLoop = 0x1234_5678, 0x9abc_def0

// play has the caller begin a loop after a pause, and records it as having taken the given time.
func (c *Caller) play(loop uint32, pause, took time.Duration, hadHelp bool) Help {
	c.lastEnd = Now() + time.Minute // so no pause is seen, however slowly the test runs
	if pause > 0 {
		c.lastEnd = -time.Minute
	}
	help := c.BeginLoop(loop)
	c.noteTime(took, hadHelp)
	return help
}

func playBursts(bursts int, burst func() Help) (last Help) {
	for range bursts {
		last = burst()
	}
	return last
}

func TestALoopThatKeepsBeingShortAndAloneWakesNobody(t *testing.T) {
	c := &Caller{Pool: newPool(t, 0)}
	lone := func() Help { return c.play(someLoop, time.Second, 15*time.Microsecond, false) }
	assert.Equal(t, HelpNow, playBursts(shortStreak, lone))
	assert.Equal(t, HelpIfSlow, lone())
	assert.Equal(t, HelpNow, c.play(otherLoop, time.Second, 0, false))

	c.Pool.awake.Add(1)
	assert.Equal(t, HelpNow, lone(), "a worker that is awake costs no wake-up")
	c.Pool.awake.Add(-1)

	c.play(someLoop, time.Second, time.Millisecond, false)
	assert.Equal(t, HelpNow, lone(), "one slow run is enough")
}

func TestALoopThatHadHelpIsNeverExpectedToBeShort(t *testing.T) {
	c := &Caller{Pool: newPool(t, 0)}
	setLoad(runtime.GOMAXPROCS(0))
	assert.Equal(t, HelpLater, playBursts(20, func() Help { return c.play(someLoop, time.Second, time.Microsecond, true) }))
}

func TestAChainOfShortLoopsWakesWorkersOnlyIfItIsLong(t *testing.T) {
	for loops, want := range map[int]Help{7: HelpIfSlow, 70: HelpNow} {
		c := &Caller{Pool: newPool(t, 0)}
		assert.Equal(t, want, playBursts(20, func() Help {
			first := c.play(someLoop, time.Second, 4*time.Microsecond, false)
			for range loops - 1 {
				c.play(otherLoop, 0, 4*time.Microsecond, false)
			}
			return first
		}))
	}
}

func TestNoLoopWakesAWorkerAtOnceWhileTheProcessorsAreTaken(t *testing.T) {
	c := &Caller{Pool: newPool(t, 0)}
	setLoad(runtime.GOMAXPROCS(0))
	assert.Equal(t, HelpLater, playBursts(100, func() Help { return c.play(someLoop, 0, 100*time.Microsecond, false) }))
	assert.Equal(t, HelpIfSlow, playBursts(100, func() Help { return c.play(otherLoop, 0, 5*time.Microsecond, false) }))

	load.nextReading.Store(int64(Now() - time.Second))
	assert.Equal(t, HelpNow, c.play(someLoop, time.Second, 0, false), "the estimate is stale")
}

func TestACallerGivesWayOnceItHasBeenBusyForLong(t *testing.T) {
	givingWay.costlyForCallers.Store(false)
	c := &Caller{Pool: newPool(t, 0)}
	assert.False(t, c.MustGiveWay(900*time.Microsecond))
	assert.True(t, c.MustGiveWay(time.Millisecond))
	assert.False(t, c.MustGiveWay(time.Second), "it was away until now")
	assert.True(t, c.MustGiveWay(time.Second+time.Millisecond))
}
