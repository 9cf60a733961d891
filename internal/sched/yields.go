package sched

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A pool's busy threads never enter Go's scheduler, which causes two problems. This file has them
// enter it now and then. That affects speed alone.
//
// Timers and the network. Go runs a processor's timers only when it schedules a goroutine there. It
// polls the network only when a processor has nothing to run, or else every 10 to 20 ms. So while loops
// with contexts occupy every processor, one worker pauses once a millisecond: it blocks until its
// processor has polled the network. One caller yields at the same time. Loops without contexts do not
// pause: it would cost them about 1%, and 10% or more beside other busy goroutines.
//
// The monitor thread. Go takes the processor from a goroutine that is in a cgo call and has not been
// rescheduled for 10 ms. Each time, its monitor thread goes back to waking every 20 to 70 µs, and
// interrupts the kernels. So while the program calls C, there is a round of yields every 4 ms, in
// which every worker and one caller call runtime.Gosched.

const (
	pauseInterval = time.Millisecond
	yieldInterval = 4 * time.Millisecond

	// A yield that takes longer than this has waited for busy goroutines. A shorter delay is
	// usually the operating system's.
	slowYield = 5 * time.Millisecond
)

// yields is the state of a pool's rounds of yields, its pauses and its callers' yields.
type yields struct {
	nextRound atomic.Int64  // the time at which all workers yield again
	cgoCalls  atomic.Int64  // runtime.NumCgoCall at the last round
	round     atomic.Uint32 // counts the rounds

	nextPause atomic.Int64 // the time of the next pause; Forever during one

	callerDue       atomic.Bool  // some caller should yield
	nextCallerYield atomic.Int64 // the earliest time for that; Forever while a caller yields

	pauses, callerYields atomic.Uint64
}

// takeIfDue reports whether the time in next has come, and if so replaces it with following.
// Of several threads that ask at once, only one gets true.
func takeIfDue(next *atomic.Int64, clock, following time.Duration) bool {
	due := next.Load()
	return int64(clock) >= due && next.CompareAndSwap(due, int64(following))
}

// updateRound begins a round if it is time for one.
func (y *yields) updateRound(clock time.Duration) {
	// A round is long overdue only if the pool was idle, and then Go has just rescheduled its threads.
	wasIdle := clock-yieldInterval > time.Duration(y.nextRound.Load())
	if !takeIfDue(&y.nextRound, clock, clock+yieldInterval) {
		return
	}
	cgoCalls := runtime.NumCgoCall()
	calledC := y.cgoCalls.Swap(cgoCalls) != cgoCalls
	if calledC && !wasIdle {
		y.round.Add(1)
		y.callerDue.Store(true)
	}
}

// mustYield is asked whenever the worker has read the clock. If it is true, yield must follow.
func (w *worker) mustYield() bool {
	y := &w.scheduler.yields
	y.updateRound(w.clock)
	if w.runner.hasContexts && !w.mustPause {
		w.mustPause = w.takePause()
	}
	return w.mustPause || w.yieldRound != y.round.Load()
}

// takePause reports whether a pause is due, and if so makes this worker the one that pauses.
func (w *worker) takePause() bool {
	s, y := w.scheduler, &w.scheduler.yields
	if w.clock-w.wokeAt < pauseInterval || !takeIfDue(&y.nextPause, w.clock, w.clock+pauseInterval) {
		return false
	}
	usable := s.usable()
	leavesAProcessor := !s.awakeBelow(usable) || usable < runtime.GOMAXPROCS(0)
	if leavesAProcessor { // that processor runs the timers and polls the network
		return false
	}
	y.nextPause.Store(int64(Forever))
	return true
}

// yield is called outside any loop, so that no caller waits for the worker to get a processor.
func (w *worker) yield() {
	y := &w.scheduler.yields
	w.yieldRound = y.round.Load()
	if !w.mustPause {
		runtime.Gosched()
		w.clock = now()
		return
	}
	w.mustPause, w.runner.hasContexts = false, false
	y.pauses.Add(1)
	y.callerDue.Store(true)
	pollNetwork()
	w.clock = now()
	y.nextPause.Store(int64(w.clock + pauseInterval))
}

// yieldCaller lets only one caller yield at a time. A goroutine that C has called keeps its thread
// while it waits for a processor, so thousands of yielding callers would need thousands of threads.
func (y *yields) yieldCaller() {
	y.callerDue.Store(false)
	start := now()
	if takeIfDue(&y.nextCallerYield, start, Forever) {
		y.callerYields.Add(1)
		runtime.Gosched()
		end := now()
		y.nextCallerYield.Store(int64(end + timeToNextYield(end-start)))
	}
}

// timeToNextYield says how long a caller runs undisturbed after a yield. Among busy goroutines, a
// caller that yielded each millisecond would wait ten or more each time, and so would starve.
func timeToNextYield(took time.Duration) time.Duration {
	if took > slowYield {
		return 4 * took
	}
	return 0
}

// readClock is called between blocks, about once in each blockTime.
func (r *runner) readClock() {
	clock := now()
	r.sizer.measure(&r.partition, clock)
	if r.worker != nil {
		r.worker.clock = clock
		r.worker.leaving = r.worker.mustYield()
	}
}

// yieldBetweenBlocks is called by a caller when a yield is due. Only a loop that has run for a while
// yields here. A short one yields after its end, when it no longer holds up other Legacy loops.
func (r *runner) yieldBetweenBlocks() {
	y := &r.loop.scheduler.yields
	if r.sizer.began != 0 && r.sizer.since-r.sizer.began >= pauseInterval {
		y.yieldCaller()
	}
}

// YieldDue reports whether a caller should call YieldAsCaller.
func (s *Scheduler) YieldDue() bool { return s.yields.callerDue.Load() }

// YieldAsCaller is called between loops, while the goroutine holds nothing that other callers wait for.
// It does nothing in a changed floating-point mode, since a yield can create a thread.
func (s *Scheduler) YieldAsCaller() {
	if cpu.CurrentFloatMode() == 0 {
		s.yields.yieldCaller()
	}
}

// BeforeC is called by a goroutine that is about to run C loops on the pool's threads.
func (s *Scheduler) BeforeC() {
	s.yields.updateRound(now())
	if s.YieldDue() {
		s.YieldAsCaller()
	}
}
