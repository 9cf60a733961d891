//go:build go1.26

package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// keepBusy starts goroutines that are running or runnable until the test ends.
func keepBusy(t *testing.T, goroutines int) {
	var stop atomic.Bool
	var done sync.WaitGroup
	for range goroutines {
		done.Go(func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	t.Cleanup(func() {
		stop.Store(true)
		done.Wait()
	})
}

func requireNoneOfOursRunnable(t *testing.T) {
	require.Eventually(t, func() bool { return ownRunnable.Load() == 0 }, time.Minute, time.Millisecond, "ownRunnable has drifted")
}

func TestGoroutinesLackAProcessorOnlyIfNoneIsFree(t *testing.T) {
	assert.Equal(t, 3, lackingAProcessor(3, 8, 8))
	assert.Zero(t, lackingAProcessor(3, 7, 8))
	assert.Zero(t, lackingAProcessor(-1, 8, 8))
}

func TestASlowReadPutsOffTheNextButNotForLong(t *testing.T) {
	assert.Equal(t, 300*time.Microsecond, pauseAfterRead(time.Microsecond))
	assert.Equal(t, 2*time.Millisecond, pauseAfterRead(40*time.Microsecond))
	assert.Equal(t, 10*time.Millisecond, pauseAfterRead(time.Second))
}

func TestASpinningWorkerSleepsForGoroutinesThatLackAProcessor(t *testing.T) {
	needOneSpinner(t)
	keepBusy(t, 5)
	s := newScheduler(2, time.Hour)
	var worker sync.WaitGroup
	worker.Go(func() { s.Serve(1, 0, Forever) })
	defer worker.Wait()
	defer s.Dismiss()
	assert.Eventually(t, func() bool { return s.asleep.countBelow(2) == 1 }, time.Minute, time.Millisecond)
}

func TestARequestToSleepOutlastsAnOpenLoopButNotTheNextRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	keepBusy(t, 5)
	requireNoneOfOursRunnable(t)
	s, clock := newScheduler(3, time.Hour), now()
	w, q := &s.workers[1], &s.runQueues
	s.Section(func() { assert.False(t, w.sleepIfWanted(clock)) })
	during(t, s, func() {
		assert.True(t, w.sleepIfWanted(clock))
		assert.EqualValues(t, 2, q.wanted.Load(), "one for each worker")

		q.wanted.Store(0)
		assert.False(t, w.sleepIfWanted(clock), "no read is due")

		q.wanted.Store(100)
		assert.True(t, w.sleepIfWanted(clock+10*time.Millisecond))
		assert.EqualValues(t, 2, q.wanted.Load())
	})
}

// The runtime's own goroutines may be waiting too, so the bound leaves room for those.
func TestAPoolsOwnGoroutinesDoNotCountAsWaiting(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const workers = 100
	s := newScheduler(workers+1, 0)
	var asleep sync.WaitGroup
	for id := 1; id <= workers; id++ {
		asleep.Go(func() { assert.True(t, s.workers[id].sleep()) })
	}
	await(func() bool { return s.asleep.countBelow(s.Threads) == workers })
	for id := 1; id <= workers; id++ {
		s.wakeWorker(id)
	}
	assert.Less(t, s.runQueues.read(), workers/2)
	asleep.Wait()
	requireNoneOfOursRunnable(t)
}
