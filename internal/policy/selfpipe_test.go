//go:build unix

package policy

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With runtime.Gosched in its place, the reader would wait for 10 ms, or thousands of yields.
func TestPollingTheNetworkWakesAWaitingReader(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer func() { assert.NoError(t, errors.Join(reader.Close(), writer.Close())) }()
	var received atomic.Bool
	go func() {
		n, _ := reader.Read(make([]byte, 1))
		received.Store(n == 1)
	}()
	await(t, func() bool {
		stacks := make([]byte, 1<<20)
		length := runtime.Stack(stacks, true)
		return strings.Contains(string(stacks[:length]), "[IO wait]")
	})

	_, err = writer.Write([]byte{1})
	require.NoError(t, err)
	for polls := 0; !received.Load(); polls++ {
		require.Less(t, polls, 100)
		require.True(t, pollNetwork())
	}
}

func TestATimerFollowsAWaitForThePipe(t *testing.T) {
	var pipe selfPipe
	require.NoError(t, pipe.open())
	defer func() { assert.NoError(t, errors.Join(pipe.reader.Close(), pipe.writer.Close())) }()
	var fired atomic.Bool
	pipe.releasePoller = time.AfterFunc(time.Hour, func() { fired.Store(true) })

	require.NoError(t, pipe.awaitOwnWrite())
	await(t, fired.Load)
	assert.False(t, pipe.releasePoller.Stop(), "a timer that stayed set would hide deadlocks too")
}

func TestManyGoroutinesMayPollTheNetworkAtOnce(t *testing.T) {
	var pollers sync.WaitGroup
	for range 8 {
		pollers.Go(func() {
			for range 1000 {
				pollNetwork()
			}
		})
	}
	pollers.Wait()
	assert.Zero(t, testing.AllocsPerRun(100, func() { pollNetwork() }))
}
