package policy

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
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

func TestAFewRunnableGoroutinesTakeNoProcessor(t *testing.T) {
	assert.Equal(t, 1, goroutines{running: 1, runnable: 3}.processorsTaken(1))
	assert.Equal(t, 3, goroutines{running: 1, runnable: 7}.processorsTaken(1))
}

func TestAWokenWorkerReadsTheLoadSoonAndThenEverMoreSeldom(t *testing.T) {
	p := newPool(t, 0)
	w := &Worker{Pool: p, Busy: new(marks.Busy)}
	p.NoteWaking()
	w.NoteRunning(0)
	defer w.NoteStopping()
	var clock time.Duration
	var readings []time.Duration
	p.countCallers = func() int {
		readings = append(readings, clock)
		return 1
	}
	for ; clock < 5*ms; clock += 100 * us {
		load.nextReading.Store(0)
		w.MustGiveWay(clock)
	}
	assert.Equal(t, []time.Duration{300 * us, 900 * us, 2100 * us, 4500 * us}, readings)
}

// withRunnable has that many goroutines wait for the test's one processor, and returns the lowest of some readings.
// The runtime's own goroutines may add to any one of them.
func withRunnable(t *testing.T, goroutines int, read func() int) (lowest int) {
	needMetrics(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var done atomic.Bool
	var group sync.WaitGroup
	defer group.Wait()
	defer done.Store(true)
	for range goroutines {
		group.Go(func() {
			for !done.Load() {
				runtime.Gosched()
			}
		})
	}
	lowest = math.MaxInt
	for range 100 {
		runtime.Gosched()
		lowest = min(lowest, read())
	}
	return lowest
}

func TestAReadingCountsWaitingGoroutinesButNotWaitingWorkers(t *testing.T) {
	p := newPool(t, 0)
	read := func() int {
		load.nextReading.Store(0)
		load.update(Now(), p)
		return int(load.readings[0])
	}
	assert.Equal(t, 10, withRunnable(t, 20, read))
	for range 14 {
		w := &Worker{Pool: p, Busy: new(marks.Busy)}
		p.NoteWaking()
		defer w.NoteStopping()
		defer w.NoteRunning(0)
	}
	assert.Equal(t, 3, withRunnable(t, 20, read))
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
