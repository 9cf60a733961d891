package policy

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// newPool also clears the state that all pools share.
func newPool(t *testing.T, spin time.Duration) *Pool {
	p := new(Pool)
	p.Init(spin, func() int { return 1 })
	setLoad(0)
	t.Cleanup(func() { setLoad(0) })
	claimPermits(p.id)
	return p
}

func setLoad(taken int) {
	load.readings = [keptReadings]int32{int32(taken)}
	load.publish()
	load.nextReading.Store(int64(Now() + time.Hour)) // so no reading is due, and none is stale
}

func needOneSpinner(t *testing.T) {
	before := runtime.GOMAXPROCS(2)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
	if runtime.NumCPU() < 2 {
		t.Skip("needs two CPUs")
	}
}

func needMetrics(t *testing.T) {
	_, known := load.countGoroutines()
	if !known {
		t.Skip("needs Go 1.26")
	}
}

func await(t *testing.T, done func() bool) {
	for deadline := Now() + time.Minute; !done() && assert.Less(t, Now(), deadline); {
		runtime.Gosched()
	}
}

func maySpinAfter(w *Worker, idle time.Duration) bool {
	w.NoteWork(0)
	spin, _ := w.MaySpin(idle)
	return spin
}

func TestSectionsLengthenTheSpinUntilTheLastOneEnds(t *testing.T) {
	needOneSpinner(t)
	p := newPool(t, 0)
	w := &Worker{Pool: p, Busy: new(marks.Busy)}
	defer w.StopSpinning()
	p.NoteYieldWorkers(true)
	assert.False(t, maySpinAfter(w, 0))
	assert.Equal(t, 1, p.BeginSection(3), "only one may spin")
	p.BeginSection(3)
	p.EndSection()
	assert.True(t, maySpinAfter(w, 9*time.Millisecond))
	assert.False(t, maySpinAfter(w, 10*time.Millisecond))
	p.EndSection()
	assert.False(t, maySpinAfter(w, 0))
}

func TestNoWorkerSpinsOrIsWokenForASectionWhileTheProcessorsAreTaken(t *testing.T) {
	needOneSpinner(t)
	w := &Worker{Pool: newPool(t, time.Hour), Busy: new(marks.Busy)}
	defer w.StopSpinning()
	assert.True(t, maySpinAfter(w, 0))
	setLoad(2)
	assert.False(t, maySpinAfter(w, 0))
	assert.Zero(t, w.Pool.BeginSection(1))
	assert.False(t, maySpinAfter(w, 0))
}

func TestABusyWorkerGivesWayUnlessAProcessorIsIdle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	w := &Worker{Pool: newPool(t, 0), Busy: new(marks.Busy)}
	w.Pool.NoteWaking()
	w.NoteRunning()
	w.NoteRested(time.Second)
	defer w.NoteStopping()
	assert.False(t, w.MustGiveWay(time.Second+ms))
	assert.True(t, w.MustGiveWay(time.Second+2*ms))
	assert.Equal(t, time.Second+2*ms, w.Pool.clock.now(), "it tells the callers the time")
	runtime.GOMAXPROCS(3)
	assert.False(t, w.MustGiveWay(time.Second+2*ms))
}

func TestASpinnerMakesRoomForAnotherPoolAndFollowsGOMAXPROCS(t *testing.T) {
	needOneSpinner(t)
	first, second := newPool(t, time.Hour), newPool(t, time.Hour)
	var a, b spinPermit
	defer b.release()
	claimPermits(first.id)
	assert.True(t, a.hold(first.id, 0))
	assert.True(t, a.hold(first.id, 0), "and keeps it")
	claimPermits(second.id)
	assert.False(t, b.hold(second.id, 0))
	assert.False(t, a.hold(first.id, 0))
	a.release()
	assert.True(t, b.hold(second.id, 0))
	runtime.GOMAXPROCS(1)
	assert.False(t, b.hold(second.id, time.Second))
}

func TestASpinEndsThoughTheClockStandsStill(t *testing.T) {
	var timer spinTimer
	timer.restart(time.Second)
	readings := 1
	for timer.elapsed(time.Second) < DefaultSpin {
		readings++
	}
	assert.Equal(t, 500, readings)
	assert.Equal(t, time.Microsecond, timer.elapsed(time.Second+time.Microsecond), "a clock that moves is believed")
}

func TestAPermitThatIsNotUsedGoesToAnotherWorker(t *testing.T) {
	needOneSpinner(t)
	p := newPool(t, time.Hour)
	var a, b spinPermit
	defer b.release()
	for clock := time.Duration(0); clock < 5*unusedTooLong; clock += unusedTooLong / 2 {
		assert.True(t, a.hold(p.id, clock))
		assert.False(t, b.hold(p.id, clock))
	}
	assert.True(t, b.hold(p.id, 6*unusedTooLong))
	assert.False(t, a.hold(p.id, 6*unusedTooLong))
}
