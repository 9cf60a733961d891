//go:build cgo

package integration

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// burnLabelled uses enough CPU time on the calling thread, under the given label, for a profile to
// take several samples.
func burnLabelled(t *testing.T, label string) {
	pprof.Do(t.Context(), pprof.Labels("pool", label), func(context.Context) {
		thread := unix.Gettid()
		for end := cpuTimeOf(t, thread) + 80*time.Millisecond; cpuTimeOf(t, thread) < end; {
			spinUntil(new(uint32), 1e5)
		}
	})
}

func TestACPUProfileHasTheFirstPoolsWorkers(t *testing.T) {
	testenv.NeedHost(t, "threads have no timers of their own")
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		var compressed bytes.Buffer
		require.NoError(t, pprof.StartCPUProfile(&compressed))
		onWorker(engine.New(2), func() { burnLabelled(t, "on-the-worker") })
		pprof.StopCPUProfile()

		reader, err := gzip.NewReader(&compressed)
		require.NoError(t, err)
		profile, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.True(t, bytes.Contains(profile, []byte("on-the-worker")))
	})
}

func TestPoolsThatCloseDuringACPUProfileLeaveNoThreads(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	require.NoError(t, pprof.StartCPUProfile(io.Discard))
	defer pprof.StopCPUProfile()
	const pools = 50
	for range pools {
		pool := testenv.Native(t).New(3)
		testenv.RequireWorks(t, pool)
		require.NoError(t, pool.Close())
	}
	assert.Less(t, len(testenv.Threads(t)), pools/2)
}
