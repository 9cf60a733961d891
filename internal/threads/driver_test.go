package threads

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

type readyLibrary struct{ bridge.Library }

func (readyLibrary) RestorePreemption() {}

func (readyLibrary) CallbacksReady() <-chan struct{} {
	ready := make(chan struct{})
	close(ready)
	return ready
}

// latePool stands for a C pool of three threads. In its first loop no worker comes
// until the calling thread is done, and that has taken the second worker's item.
type latePool struct {
	bridge.Pool
	loops int
}

func (*latePool) LetOthersIn() {}
func (*latePool) Destroy()     {}

func (p *latePool) Enter(_ bool, enter func(thread uintptr)) {
	if p.loops++; p.loops == 1 {
		enter(0)
		enter(1)
		return
	}
	var threads sync.WaitGroup
	for thread := range uintptr(3) {
		threads.Go(func() { enter(thread) })
	}
	threads.Wait()
}

// meeting is a loop whose tiles wait for each other.
type meeting struct {
	arrived *sync.WaitGroup
	threads []int // by tile
}

func (m meeting) Run(chunk sched.Chunk, thread int) (int, error) {
	m.threads[chunk.First] = thread
	m.arrived.Done()
	m.arrived.Wait()
	return chunk.End, nil
}

func TestALoopGetsEveryWorkerAfterAShiftToWhichNoneCameInTime(t *testing.T) {
	bridge.C = readyLibrary{}
	s := sched.New(3, time.Hour, 0)
	source, err := FromCPool(s, new(latePool), Setup{}, true)
	require.NoError(t, err)

	loop := meeting{new(sync.WaitGroup), make([]int, 3)}
	loop.arrived.Add(3)
	panicked, err := sched.Run(s, &loop, sched.Job{Tiles: 3})
	require.Nil(t, panicked)
	require.NoError(t, err)
	assert.ElementsMatch(t, []int{0, 1, 2}, loop.threads)
	require.NoError(t, source.Close())
}
