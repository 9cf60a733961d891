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
	if _, known := load.countGoroutines(); !known {
		t.Skip("needs Go 1.26")
	}
	givingWay.callers.Add(1)
	defer givingWay.callers.Add(-1)
	await(func() bool {
		wakeIdleProcessor()
		return !othersAreWaiting() && polls.emptyGoroutines.Load() > 0
	})

	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer func() { assert.NoError(t, errors.Join(reader.Close(), writer.Close())) }()
	go func() {
		for err := error(nil); err == nil; {
			_, err = reader.Read(make([]byte, 1))
		}
	}()
	before := polls.lastWithTraffic.Load()
	for tries := 0; polls.lastWithTraffic.Load() == before; tries++ {
		require.Less(t, tries, 100)
		_, err = writer.Write([]byte{1})
		require.NoError(t, err)
		pollOrYield()
	}
}
