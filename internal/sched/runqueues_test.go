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
	assert.Equal(t, 300*time.Microsecond, timeToNextRead(time.Microsecond))
	assert.Equal(t, 2*time.Millisecond, timeToNextRead(40*time.Microsecond))
	assert.Equal(t, 10*time.Millisecond, timeToNextRead(time.Second))
}

func TestASpinningWorkerSleepsForGoroutinesThatLackAProcessor(t *testing.T) {
	needOneSpinner(t)
	keepBusy(t, 5)
	s := newScheduler(2, time.Hour)
	serveAll(t, s)
	assert.Eventually(t, func() bool { return s.asleep.countBelow(2) == 1 }, time.Minute, time.Millisecond)
}

func TestARequestToSleepLastsUntilWorkersHaveSleptOrTheNextRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	keepBusy(t, 5)
	requireNoneOfOursRunnable(t)
	var q runQueues
	clock := now()
	for range 2 {
		assert.True(t, q.wantProcessor(clock, 2))
		assert.True(t, q.wantProcessor(clock, 2))
		q.noteSleep()
	}
	assert.False(t, q.wantProcessor(clock, 2), "no read is due")

	q.wanted.Store(100)
	assert.True(t, q.wantProcessor(clock+10*time.Millisecond, 2))
	assert.EqualValues(t, 2, q.wanted.Load())
}

// The runtime's own goroutines may be waiting too, so the bound leaves room for those.
func TestAPoolsOwnGoroutinesDoNotCountAsWaiting(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const workers = 100
	s := newScheduler(workers+1, 0)
	var asleep sync.WaitGroup
	for id := 1; id <= workers; id++ {
		asleep.Go(s.workers[id].sleep)
	}
	await(func() bool { return s.asleep.countBelow(s.Threads) == workers })
	s.Dismiss()
	assert.Less(t, s.idle.runQueues.read(), workers/2)
	asleep.Wait()
	requireNoneOfOursRunnable(t)
}
