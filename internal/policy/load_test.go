package policy

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheEstimateRisesAtOnceAndFallsAfterThreeReadings(t *testing.T) {
	needOneSpinner(t)
	p := newPool(t, 0)
	read := func(callers int) bool {
		p.countCallers = func() int { return callers }
		clock := Now()
		load.nextReading.Store(0)
		for range 100 { // so that only the callers count
			load.noteHandover(clock)
		}
		load.update(clock, p)
		return Saturated()
	}
	assert.Equal(t, []bool{false, true, true, true, false}, []bool{read(1), read(2), read(1), read(1), read(1)})
}

func TestOnlyCallersCountAsComputingOutsideGo(t *testing.T) {
	assert.Equal(t, 2, goroutines{running: 1, outsideGo: 1}.processorsTaken(2), "another caller is in a C tile")
	assert.Equal(t, 1, goroutines{running: 1, outsideGo: 5}.processorsTaken(1), "five goroutines are blocked in system calls")
	assert.Equal(t, 1, goroutines{running: 1}.processorsTaken(5), "four callers are blocked in Go")
	assert.Equal(t, 4, goroutines{running: 4}.processorsTaken(1), "three goroutines do other work")
}

func TestAReadingCountsTheGoroutinesThatRunButNoWorkerOrHandover(t *testing.T) {
	needMetrics(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	var l loadEstimate
	var done atomic.Bool
	var group sync.WaitGroup
	defer group.Wait()
	defer done.Store(true)
	for range 2 {
		group.Go(func() { SpinWhile(func() bool { return !done.Load() }, time.Hour) })
	}
	await(t, func() bool { return l.read(time.Hour, 1) == 3 })
	l.runningWorkers.Add(1)
	assert.LessOrEqual(t, l.read(time.Hour, 1), 2)
	l.noteHandover(time.Hour)
	assert.Equal(t, 1, l.read(time.Hour, 1))
}

func TestOnlyRecentHandoversCount(t *testing.T) {
	var l loadEstimate
	for _, clock := range []time.Duration{ms, 2 * ms, 2*ms + us} {
		l.noteHandover(clock)
	}
	assert.Equal(t, 2, l.recentHandovers(2*ms+handoverTime))
	assert.Zero(t, l.recentHandovers(3*ms))
}

func TestAnEstimateFromOneProcessorGoesStaleToo(t *testing.T) {
	newPool(t, 0)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	setLoad(1)
	runtime.GOMAXPROCS(2)
	assert.True(t, Saturated())
	load.forgetIfStale(Now() + 2*time.Hour)
	assert.False(t, Saturated())
}
