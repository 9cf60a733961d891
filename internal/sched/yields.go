package sched

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Go takes the processor from a goroutine that is in a cgo call and has not been rescheduled for
// 10 ms. Each time, its monitor thread goes back to waking every 20 to 70 µs, on cores that are all
// busy. So while the program calls C, the threads of a pool yield before those 10 ms are up.
// That affects speed alone.

const yieldInterval = 4 * time.Millisecond

// yields are the rounds in which every worker, and one caller, yields once.
type yields struct {
	next     atomic.Int64 // the time of the next round
	cgoCalls atomic.Int64 // the program's count at the last
	round    atomic.Uint32

	callerDue, callerYielding atomic.Bool
}

// update begins a round if it is time for one.
func (y *yields) update(clock time.Duration) {
	next := y.next.Load()
	if int64(clock) < next || !y.next.CompareAndSwap(next, int64(clock+yieldInterval)) {
		return
	}
	cgoCalls := runtime.NumCgoCall()
	wasIdle := int64(clock) > next+int64(yieldInterval) // and so its threads have been rescheduled
	if y.cgoCalls.Swap(cgoCalls) != cgoCalls && !wasIdle {
		y.round.Add(1)
		y.callerDue.Store(true)
	}
}

// yieldCaller lets only one caller at a time wait for a processor. One that C has called
// keeps its thread meanwhile, so many that did would each need a new one.
func (y *yields) yieldCaller() {
	if y.callerYielding.CompareAndSwap(false, true) {
		y.callerDue.Store(false)
		runtime.Gosched()
		y.callerYielding.Store(false)
	}
}

func (w *worker) yieldDue() bool {
	y := &w.scheduler.yields
	y.update(w.clock)
	return w.yieldRound != y.round.Load()
}

// yield is called outside any loop, so that no caller waits for the worker to get a processor.
func (w *worker) yield() {
	w.yieldRound = w.scheduler.yields.round.Load()
	runtime.Gosched()
	w.clock = now()
}

// readClock is called between blocks, about once in each blockTime.
func (r *runner) readClock() {
	clock := now()
	r.pace.measure(&r.cut, clock)
	if w := r.worker; w != nil {
		w.clock = clock
		w.leaving = w.yieldDue()
		return
	}
	y := &r.loop.scheduler.yields
	if y.callerDue.Load() && clock-r.pace.began >= yieldInterval {
		y.yieldCaller()
	}
}

// AfterLoop is called by a loop's caller once it holds nothing that other callers wait for.
func (s *Scheduler) AfterLoop(job *Job) {
	if job.GiveWay {
		s.idle.giveWay()
	}
	if s.yields.callerDue.Load() {
		s.yields.yieldCaller()
	}
}

// BeforeC is called by a goroutine that is about to run C loops on the pool's threads.
func (s *Scheduler) BeforeC() {
	s.yields.update(now())
	if s.yields.callerDue.Load() {
		s.yields.yieldCaller()
	}
}
