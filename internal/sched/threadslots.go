package sched

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A goroutine that is locked to its thread keeps it while it is preempted or blocked, and Go ends a
// program that has 10,000 threads. So a caller takes one of a few slots before it locks its thread,
// and waits in Go if none is free.
//
// The holders' kernels may be waiting for a caller that has no slot. So if no slot is released for a
// while, a few holders are excused: they go on, but no longer count. The number of threads then grows
// slowly, and only while every holder is blocked or in a long loop.

const (
	stallTime       = 10 * time.Millisecond
	excusedPerStall = 8
)

// lockedCallers serves all pools. It has far more slots than there can be running callers.
var lockedCallers = newThreadSlots(32 + 4*runtime.NumCPU())

// threadSlots is a semaphore that never blocks for ever. Its holders number counted + excused.
type threadSlots struct {
	_       [cpu.LineSize]byte
	limit   int32
	counted atomic.Int32
	excused atomic.Int32
	stalls  atomic.Uint64
	waiters atomic.Int32 // while there are any, only the first of them takes a slot

	first      chan struct{} // a waiter becomes the first by sending to this
	released   chan struct{} // tells the first waiter to try again
	stallTimer *time.Timer   // belongs to the first waiter
	_          [cpu.LineSize]byte
}

// threadSlot is one more than the number of stalls before the slot was taken, or 0 for no slot.
type threadSlot uint64

func newThreadSlots(limit int) *threadSlots {
	timer := time.NewTimer(Forever)
	timer.Stop()
	return &threadSlots{limit: int32(limit), first: make(chan struct{}, 1), released: make(chan struct{}, 1), stallTimer: timer}
}

// take returns no slot if a context ends first, or in a synctest bubble, whose clock may stand still.
func (t *threadSlots) take(contexts *Contexts) (slot threadSlot) {
	if t.waiters.Load() == 0 {
		slot = t.tryTake()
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

// await misses no release: it counts itself and then looks for a slot, while release frees a slot and
// then looks for waiters.
func (t *threadSlots) await(done <-chan struct{}) threadSlot {
	t.waiters.Add(1)
	defer t.waiters.Add(-1)
	select {
	case t.first <- struct{}{}:
	case <-done:
		return 0
	}
	defer func() { <-t.first }()
	defer t.stallTimer.Stop()
	for {
		slot := t.tryTake()
		if slot != 0 {
			return slot
		}
		t.stallTimer.Reset(stallTime)
		select {
		case <-t.released:
		case <-t.stallTimer.C:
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

// release treats the first holders from before a stall that come here as the excused ones.
func (t *threadSlots) release(slot threadSlot) {
	if slot == 0 || slot != t.latest() && t.tryUseExcuse() {
		return
	}
	t.counted.Add(-1)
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
