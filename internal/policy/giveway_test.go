package policy

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

func TestCallersAreExcusedForLongerAfterEachDelayInARow(t *testing.T) {
	newPool(t, 0)
	setLoad(runtime.GOMAXPROCS(0))
	defer givingWay.callersExcusedUntil.Store(0)
	givingWay.excuse.Store(0)
	givingWay.callersExcusedUntil.Store(0)
	var clock time.Duration
	var lengths []time.Duration
	for _, took := range []time.Duration{ms, 10 * ms, 10 * ms, 10 * ms, time.Minute, ms, 10 * ms} {
		for range 3 { // callers
			noteCallerWasAway(clock, clock+took)
		}
		clock += took
		back := clock
		for callersAreExcused(clock) {
			clock += ms
		}
		lengths = append(lengths, clock-back)
	}
	assert.Equal(t, []time.Duration{0, 50 * ms, 200 * ms, 800 * ms, 800 * ms, 0, 50 * ms}, lengths)
	setLoad(0)
	assert.False(t, callersAreExcused(0), "workers may take the other processors again")
}

func TestAWorkerThatGivesWayLeavesNoProcessorIdle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	newPool(t, 0)
	assert.True(t, load.hasIdleProcessor())
	givingWay.workers.Add(1)
	defer givingWay.workers.Add(-1)
	assert.False(t, load.hasIdleProcessor())
}

func TestGivingWayRunsOtherGoroutinesAndLeavesNoCountBehind(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	w := &Worker{Pool: newPool(t, 0), Busy: new(marks.Busy)}
	for _, giveWay := range []func(){GiveWayAsCaller, w.GiveWay} {
		var ran atomic.Bool
		go ran.Store(true)
		giveWay()
		giveWay() // now and then Go takes the goroutine that has just yielded first
		assert.True(t, ran.Load())
		assert.Equal(t, [3]int32{}, [3]int32{givingWay.callers.Load(), givingWay.workers.Load(), load.runningWorkers.Load()})
	}
}
