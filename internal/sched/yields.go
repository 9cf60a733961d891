package sched

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Busy threads of a pool never enter Go's scheduler, which harms the program in two ways. This
// file has them enter it now and then. That affects speed alone.
//
// Go looks at a processor's timers only as it schedules, and at the network only when a processor
// has nothing to run, or else every 10 to 20 ms. So if loops with contexts hold every processor,
// one worker pauses once a millisecond, and a caller yields.
//
// Go takes the processor from a goroutine that is in a cgo call and has not been rescheduled for
// 10 ms. Each time, its monitor thread goes back to waking every 20 to 70 µs, on cores that are all
// busy. So while the program calls C, every worker and a caller yield before those 10 ms are up.

const (
	pauseInterval = time.Millisecond
	yieldInterval = 4 * time.Millisecond

	// costFactor puts off the next pause or yield by that many times as long as the last one took.
	// One takes long among busy goroutines, or if the tiles are slow.
	costFactor = 4
)

type yields struct {
	nextRound atomic.Int64  // the time at which all workers yield again
	cgoCalls  atomic.Int64  // the program's count at the last round
	round     atomic.Uint32 // counts the rounds

	nextPause atomic.Int64 // Forever during a pause
	paused    atomic.Bool  // a worker waits for a caller to send on resume
	resume    chan struct{}
	timeout   *time.Timer // ends the pause if no caller does

	callerDue       atomic.Bool
	nextCallerYield atomic.Int64 // Forever while one yields

	pauses, callerYields atomic.Uint64
}

func (y *yields) init() {
	y.resume = make(chan struct{}, 1)
	y.timeout = time.NewTimer(Forever)
	y.timeout.Stop()
}

// takeIfDue reports whether the time in next has come, and tells only one thread so.
func takeIfDue(next *atomic.Int64, clock, following time.Duration) bool {
	due := next.Load()
	return int64(clock) >= due && next.CompareAndSwap(due, int64(following))
}

// updateRound begins a round if it is time for one.
func (y *yields) updateRound(clock time.Duration) {
	wasIdle := clock-yieldInterval > time.Duration(y.nextRound.Load()) // and so its threads have been rescheduled
	if !takeIfDue(&y.nextRound, clock, clock+yieldInterval) {
		return
	}
	cgoCalls := runtime.NumCgoCall()
	if y.cgoCalls.Swap(cgoCalls) != cgoCalls && !wasIdle {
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

func (w *worker) takePause() bool {
	s, y := w.scheduler, &w.scheduler.yields
	if w.clock-w.wokeAt < pauseInterval || !takeIfDue(&y.nextPause, w.clock, w.clock+pauseInterval) {
		return false
	}
	usable := s.usable()
	if !s.awakeBelow(usable) || usable < runtime.GOMAXPROCS(0) { // then a processor is free
		return false
	}
	y.nextPause.Store(int64(Forever))
	return true
}

// yield is called outside any loop, so that no caller waits for the worker to get a processor.
func (w *worker) yield() {
	y := &w.scheduler.yields
	w.yieldRound = y.round.Load()
	start := w.clock
	if !w.mustPause {
		runtime.Gosched()
		w.clock = now()
		return
	}
	w.mustPause, w.runner.hasContexts = false, false
	y.pause()
	w.clock = now()
	y.nextPause.Store(int64(max(start+pauseInterval, w.clock+costFactor*(w.clock-start))))
}

// pause blocks until a caller's next block. The worker is then runnable on that caller's processor,
// and its own looks at the network before it looks there. After Gosched it would not.
func (y *yields) pause() {
	y.pauses.Add(1)
	y.timeout.Reset(pauseInterval)
	y.paused.Store(true)
	y.callerDue.Store(true)
	select {
	case <-y.resume:
	case <-y.timeout.C:
		if !y.paused.Swap(false) { // a caller is about to send
			<-y.resume
		}
	}
	y.timeout.Stop()
}

// endPause is called by a caller between blocks or loops.
func (y *yields) endPause() {
	if y.paused.Load() && y.paused.Swap(false) {
		y.resume <- struct{}{}
		Hurry()
	}
}

// yieldCaller lets only one caller at a time wait for a processor. One that C has called
// keeps its thread meanwhile, so many that did would each need a new one.
func (y *yields) yieldCaller() {
	y.callerDue.Store(false)
	start := now()
	if takeIfDue(&y.nextCallerYield, start, Forever) {
		y.callerYields.Add(1)
		runtime.Gosched()
		end := now()
		y.nextCallerYield.Store(int64(end + costFactor*(end-start)))
	}
	y.endPause()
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

// yieldBetweenBlocks is called by a caller for which a yield is due. In a short loop that waits
// for the end, when the caller holds no turn that others would queue for.
func (r *runner) yieldBetweenBlocks() {
	y := &r.loop.scheduler.yields
	if r.sizer.began != 0 && r.sizer.since-r.sizer.began >= pauseInterval {
		y.yieldCaller()
	} else {
		y.endPause()
	}
}

// YieldDue reports whether a caller should call YieldAsCaller.
func (s *Scheduler) YieldDue() bool { return s.yields.callerDue.Load() }

// YieldAsCaller is called between loops, while the goroutine holds nothing that other callers wait for.
func (s *Scheduler) YieldAsCaller() { s.yields.yieldCaller() }

// BeforeC is called by a goroutine that is about to run C loops on the pool's threads.
func (s *Scheduler) BeforeC() {
	s.yields.updateRound(now())
	if s.YieldDue() {
		s.YieldAsCaller()
	}
}
