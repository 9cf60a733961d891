package policy

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheEstimateRisesAtOnceAndFallsAfterThreeReadings(t *testing.T) {
	needOneSpinner(t)
	p := newPool(t, 0)
	read := func(callers int) bool {
		p.countCallers = func() int { return callers }
		clock := Now()
		load.nextReading.Store(0)
		load.noteHandover(clock) // so that only the callers count
		load.update(clock, p)
		return Saturated()
	}
	assert.Equal(t, []bool{false, true, true, true, false}, []bool{read(1), read(2), read(1), read(1), read(1)})
}

func TestOnlyCallersCountAsComputingOutsideGo(t *testing.T) {
	assert.Equal(t, 2, processorsTaken(1, 1, 2), "another caller is in a C tile")
	assert.Equal(t, 1, processorsTaken(1, 5, 1), "five goroutines are blocked in system calls")
	assert.Equal(t, 1, processorsTaken(1, 0, 5), "four callers are blocked in Go")
	assert.Equal(t, 4, processorsTaken(4, 0, 1), "three goroutines do other work")
}

func TestAReadingCountsTheCallingGoroutine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	assert.Equal(t, 1, load.read(1))
}
