//go:build go1.26

package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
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

func TestAWorkerGivesWayToGoroutinesThatLackAProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	keepBusy(t, 5)
	await(func() bool { return ownRunnable.Load() == 0 })
	s := newScheduler(3, time.Hour)
	assert.GreaterOrEqual(t, s.runQueues.waiting(), int32(5))

	clock := now()
	s.nextQueueRead.Store(int64(clock))
	assert.True(t, s.workers[1].mustGiveWay(clock))
	assert.EqualValues(t, 1, s.processorsWanted.Load(), "no more than the other workers")
	assert.GreaterOrEqual(t, time.Duration(s.nextQueueRead.Load()), clock+queueReadInterval)
	assert.Less(t, time.Duration(s.nextQueueRead.Load()), Forever)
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
	for id := 1; id <= workers; id++ {
		s.wakeWorker(id)
	}
	assert.Less(t, s.runQueues.waiting(), int32(workers/2))
	asleep.Wait()
	await(func() bool { return ownRunnable.Load() == 0 })
}
