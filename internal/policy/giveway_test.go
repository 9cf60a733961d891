package policy

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCallersAreExcusedForLongerAfterEachDelayInARow(t *testing.T) {
	newPool(t, 0)
	setLoad(runtime.GOMAXPROCS(0))
	defer givingWay.callersExcusedUntil.Store(0)
	excusedFor := func(took time.Duration) (length time.Duration) {
		givingWay.callersExcusedUntil.Store(0)
		noteCallerWasAway(0, took)
		for callersAreExcused(length) {
			length += ms
		}
		return length
	}
	var lengths []time.Duration
	for _, took := range []time.Duration{ms, 10 * ms, 10 * ms, 10 * ms, 10 * ms, ms, 10 * ms} {
		lengths = append(lengths, excusedFor(took))
	}
	assert.Equal(t, []time.Duration{0, 40 * ms, 160 * ms, 640 * ms, 640 * ms, 0, 40 * ms}, lengths)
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
