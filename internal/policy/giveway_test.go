//go:build unix

package policy

import (
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallersPollOnlyIfNobodyHasOrThereIsTraffic(t *testing.T) {
	clock := Now() + time.Hour
	defer givingWay.lastPoll.Store(0)
	defer givingWay.lastTraffic.Store(0)
	givingWay.lastPoll.Store(int64(clock))
	assert.False(t, callerMustPoll(clock+2*ms), "a worker polls this often")
	assert.True(t, callerMustPoll(clock+3*ms))
	givingWay.lastTraffic.Store(int64(clock - 10*ms))
	assert.True(t, callerMustPoll(clock+ms))
}

// With one processor, the goroutines that a poll finds or the test starts cannot run until the test yields.
func TestOnlyTheProgramsGoroutinesCountAsWaiting(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if _, known := load.countGoroutines(); !known {
		t.Skip("needs Go 1.26")
	}
	givingWay.away.Add(1)
	defer givingWay.away.Add(-1)
	await(func() bool {
		wakeIdleProcessor()
		return !othersAreWaiting() && givingWay.emptyGoroutines.Load() > 0
	})

	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer func() { assert.NoError(t, errors.Join(reader.Close(), writer.Close())) }()
	go func() {
		for err := error(nil); err == nil; {
			_, err = reader.Read(make([]byte, 1))
		}
	}()
	before := givingWay.lastTraffic.Load()
	for tries := 0; givingWay.lastTraffic.Load() == before; tries++ {
		require.Less(t, tries, 100)
		_, err = writer.Write([]byte{1})
		require.NoError(t, err)
		pollOrYield()
	}
}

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
