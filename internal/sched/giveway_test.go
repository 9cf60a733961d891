package sched

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// sleepAndWake takes w through one whole sleep.
func sleepAndWake(w *worker) {
	var asleep sync.WaitGroup
	asleep.Go(w.sleep)
	await(func() bool { return w.scheduler.wakeWorker(w.id) })
	asleep.Wait()
}

func TestAsManyWorkersGiveWayAsProcessorsAreWanted(t *testing.T) {
	s := newScheduler(4, time.Hour)
	s.processorsWanted.Store(2)
	s.Section(func() { assert.False(t, s.workers[3].mustGiveWay(0)) })
	for range 2 {
		assert.True(t, s.workers[1].mustGiveWay(0))
		assert.True(t, s.workers[2].mustGiveWay(0))
		assert.False(t, s.workers[3].mustGiveWay(0))
	}
}

func TestAWorkerGivesWayUntilItHasSlept(t *testing.T) {
	s := newScheduler(2, time.Hour)
	w := &s.workers[1]
	s.processorsWanted.Store(1)
	assert.True(t, w.mustGiveWay(0))
	during(t, s, w.sleep) // which the open loop calls off
	assert.True(t, w.mustGiveWay(0))
	sleepAndWake(w)
	assert.False(t, w.mustGiveWay(0))
}

func TestGiveWayPutsOneWorkerToSleepAndThenNotAgainAtOnce(t *testing.T) {
	needOneSpinner(t)
	s := newScheduler(2, time.Hour)
	w := &s.workers[1]
	defer w.permit.release()
	s.claimPermits()
	s.GiveWay()
	assert.False(t, w.maySpin(0, 0))
	sleepAndWake(w)
	assert.True(t, w.maySpin(0, 0))
	assert.GreaterOrEqual(t, time.Duration(s.nextGiveWay.Load()), giveWayInterval)

	s.nextGiveWay.Store(0)
	runtime.GOMAXPROCS(3)
	s.GiveWay()
	assert.True(t, w.maySpin(0, 0), "the pool leaves a processor free")
}
