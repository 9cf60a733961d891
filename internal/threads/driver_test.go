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

// latePool stands for a C pool of four threads. To its first loop come only the
// given ones, each when the last is back in C; those have taken the others' items.
type latePool struct {
	bridge.Pool
	first []uintptr
	loops int
}

func (*latePool) LetOthersIn() {}
func (*latePool) Destroy()     {}

func (p *latePool) Enter(_ bool, enter func(thread uintptr)) {
	if p.loops++; p.loops == 1 {
		for _, thread := range p.first {
			enter(thread)
		}
		return
	}
	var threads sync.WaitGroup
	for thread := range uintptr(4) {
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

func TestALoopGetsItsWorkersAfterAShiftForWhichTheyCameTooLate(t *testing.T) {
	bridge.C = readyLibrary{}
	for _, first := range [][]uintptr{{0, 1}, {3, 1, 0}} { // the driver is first, or a worker with no lane
		s := sched.New(4, 0, 0)
		source, err := FromCPool(s, &latePool{first: first}, Setup{}, true)
		require.NoError(t, err)
		for thread := range uintptr(3) {
			source.(*residents).workerOf(thread + 1)
		}

		loop := meeting{new(sync.WaitGroup), make([]int, 3)}
		loop.arrived.Add(3)
		panicked, err := sched.Run(s, &loop, sched.Job{Tiles: 3})
		require.Nil(t, panicked)
		require.NoError(t, err)
		assert.ElementsMatch(t, []int{0, 1, 2}, loop.threads)
		require.NoError(t, source.Close())
	}
}

func TestNoThreadReturnsToCBeforeTheLast(t *testing.T) {
	r := &residents{shift: sched.New(2, 0, 0).Begin(0)}
	r.changed.L = &r.mu
	present := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.present
	}
	for range 2 {
		require.True(t, r.admit(false))
	}
	var first sync.WaitGroup
	first.Go(func() {
		r.leaveTogether()
		assert.Zero(t, present())
	})
	for present() == 2 {
		time.Sleep(time.Millisecond)
	}
	r.leaveTogether()
	first.Wait()
	assert.False(t, r.admit(false))
	assert.True(t, r.cameLate)
}
