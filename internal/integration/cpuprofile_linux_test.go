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

// During a CPU profile, a new C thread can inherit the dead profiling timer of a C thread that has
// ended, and then gets no samples. Here each pool's worker starts after such a thread. For the
// first pool, that is the thread that tests whether C can call Go yet. For the others, it is the
// worker of the previous pool.
func TestACPUProfileHasTheWorkersOfEveryPool(t *testing.T) {
	testenv.NeedNative(t)
	testenv.NeedHost(t, "threads have no timers of their own")
	if !testenv.Isolated(t) {
		return
	}
	var compressed bytes.Buffer
	require.NoError(t, pprof.StartCPUProfile(&compressed))
	labels := []string{"first-worker", "second-worker", "third-worker"}
	for n, label := range labels {
		newPool := testenv.Leased
		if n == 1 && testenv.HasExecutor() {
			newPool = testenv.OnExecutor
		}
		pool := newPool(t, 2)
		onWorker(pool, func() { burnLabelled(t, label) })
		require.NoError(t, pool.Close())
	}
	pprof.StopCPUProfile()

	reader, err := gzip.NewReader(&compressed)
	require.NoError(t, err)
	profile, err := io.ReadAll(reader)
	require.NoError(t, err)
	for _, label := range labels {
		assert.True(t, bytes.Contains(profile, []byte(label)), "no sample has the label %s", label)
	}
}
