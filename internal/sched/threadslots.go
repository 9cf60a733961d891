package sched

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/policy"
	"github.com/pthreadpool/pthreadpool/internal/race"
)

// A goroutine that is locked to its thread keeps it while it is preempted or blocked, and Go ends a
// program that has 10,000 threads. So a caller takes one of a few slots before it locks its thread,
// and waits in Go if none is free.
//
// The kernels of the callers that hold slots may be waiting for a caller that has none. If no slot is released
// for a while, that is a stall, and a few holders are excused: they keep running, but no longer count against
// the limit. The number of threads then grows slowly, and only while every holder is blocked or in a long
// loop.
//
// The slots' atomic operations are hidden from the race detector. It would take them as synchronization
// between callers, and so miss races between their kernels.

const (
	minStallTime    = 10 * time.Millisecond
	maxStallTime    = 500 * time.Millisecond
	excusedPerStall = 8
)

// lockedCallers serves all pools. It has far more slots than there can be running callers.
var lockedCallers = newThreadSlots(32 + 4*runtime.NumCPU())

// threadSlots is a semaphore that never blocks for ever. The number of its holders is counted + excused.
type threadSlots struct {
	_       [cpu.LineSize]byte
	limit   int32
	counted atomic.Int32
	excused atomic.Int32
	stalls  atomic.Uint64
	waiters atomic.Int32 // while there are any, only the first of them takes a slot

	first    chan struct{} // a waiter becomes the first by sending to this
	released chan struct{} // tells the first waiter to try again

	// These belong to the first waiter.
	stallTimer  *time.Timer
	lastRelease time.Duration // the time of the latest release, or of the first wait if there has been none since
	stallTime   time.Duration // how long a wait must last to be a stall: twice the longest recent one, to allow for slow loops
	_           [cpu.LineSize]byte
}

// threadSlot is one more than the number of stalls before the slot was taken, or 0 for no slot. From it,
// release tells whether the holder took its slot after the latest stall, and so cannot be an excused one.
type threadSlot uint64

func newThreadSlots(limit int) *threadSlots {
	return &threadSlots{limit: int32(limit), first: make(chan struct{}, 1), released: make(chan struct{}, 1)}
}

// take returns no slot if a context ends first, or in a synctest bubble, whose clock may stand still.
func (t *threadSlots) take(contexts *Contexts) (slot threadSlot) {
	if t.waiters.Load() == 0 {
		race.Unseen(func() { slot = t.tryTake() })
	}
	if slot == 0 && !bubble.Inside() {
		contexts.Await(func(done <-chan struct{}) { slot = t.await(done) })
	}
	return slot
}

func (t *threadSlots) tryTake() threadSlot {
	for {
		counted := t.counted.Load()
		if counted >= t.limit {
			return 0
		}
		if t.counted.CompareAndSwap(counted, counted+1) {
			return t.latest()
		}
	}
}

func (t *threadSlots) latest() threadSlot { return threadSlot(t.stalls.Load() + 1) }

// await waits for a slot, and misses no release: it adds itself to waiters and then looks for a slot, while
// release frees a slot and then reads waiters.
func (t *threadSlots) await(done <-chan struct{}) threadSlot {
	onlyWaiter := t.waiters.Add(1) == 1
	defer t.waiters.Add(-1)
	select {
	case t.first <- struct{}{}:
	case <-done:
		return 0
	}
	defer func() { <-t.first }()
	if t.stallTimer == nil {
		t.stallTimer = time.NewTimer(minStallTime)
	}
	defer t.stallTimer.Stop()
	if onlyWaiter {
		t.stallTime, t.lastRelease = 0, policy.Now()
	}
	for {
		slot := t.tryTake()
		if slot != 0 {
			return slot
		}
		t.stallTimer.Reset(max(t.stallTime, minStallTime))
		select {
		case <-t.released:
			clock := policy.Now()
			t.stallTime = min(max(t.stallTime, 2*(clock-t.lastRelease)), maxStallTime)
			t.lastRelease = clock
		case <-t.stallTimer.C:
			t.stallTime /= 2
			t.excuseHolders()
		case <-done:
			return 0
		}
	}
}

func (t *threadSlots) excuseHolders() {
	runtime.Gosched() // holders that only lack a processor get one first
	if t.counted.Load() >= t.limit {
		t.stalls.Add(1)
		t.excused.Add(excusedPerStall)
		t.counted.Add(-excusedPerStall)
	}
}

// release frees a slot. A stall does not say which holders it excuses, so they are taken to be the first that
// release a slot from before the stall.
func (t *threadSlots) release(slot threadSlot) {
	race.Unseen(func() {
		if slot == t.latest() || !t.tryUseExcuse() {
			t.counted.Add(-1)
		}
	})
	if t.waiters.Load() > 0 {
		select {
		case t.released <- struct{}{}:
		default:
		}
	}
}

func (t *threadSlots) tryUseExcuse() bool {
	for {
		excused := t.excused.Load()
		if excused == 0 || t.excused.CompareAndSwap(excused, excused-1) {
			return excused > 0
		}
	}
}
