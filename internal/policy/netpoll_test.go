//go:build unix

package policy

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallersPollOnlyIfNobodyHasOrThereIsTraffic(t *testing.T) {
	clock := Now() + time.Hour
	defer polls.last.Store(0)
	defer polls.lastWithTraffic.Store(0)
	polls.last.Store(int64(clock))
	assert.False(t, callerMustPoll(clock+2*ms), "a worker polls this often")
	assert.True(t, callerMustPoll(clock+3*ms))
	polls.lastWithTraffic.Store(int64(clock - 10*ms))
	assert.True(t, callerMustPoll(clock+ms))
}

// With one processor, the goroutines that a poll finds or the test starts cannot run until the test yields.
func TestOnlyTheProgramsGoroutinesCountAsWaiting(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	needMetrics(t)
	givingWay.callers.Add(1)
	defer givingWay.callers.Add(-1)
	await(t, func() bool {
		WakeIdleProcessor()
		return countOthersWaiting() == 0 && polls.emptyGoroutines.Load() > 0
	})

	write := startReader(t, func() {})
	before := polls.lastWithTraffic.Load()
	for tries := 0; polls.lastWithTraffic.Load() == before; tries++ {
		require.Less(t, tries, 100)
		write()
		pollOrYield()
	}
}

func TestOneGivingWayServesAChainOfReaders(t *testing.T) {
	needMetrics(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	givingWay.callers.Add(1)
	defer givingWay.callers.Add(-1)
	var received atomic.Int32
	last := startReader(t, func() { received.Add(1) })
	first := startReader(t, last)
	await(t, func() bool {
		before := received.Load()
		first()
		pollOrYield()
		servedAtOnce := received.Load() > before
		await(t, func() bool { return pollNetwork() && received.Load() > before })
		return servedAtOnce
	})
}

// startReader returns a function that writes to a pipe, whose reader then calls onRead.
func startReader(t *testing.T, onRead func()) (write func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(reader.Close(), writer.Close())) })
	go func() {
		buffer := make([]byte, 1)
		for n, _ := reader.Read(buffer); n == 1; n, _ = reader.Read(buffer) {
			onRead()
		}
	}()
	return func() {
		_, err := writer.Write([]byte{1})
		assert.NoError(t, err)
	}
}
