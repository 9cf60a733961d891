package sched

import (
	"math"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// worker is the state of one of the pool's threads.
type worker struct {
	scheduler  *Scheduler
	id         int
	wakeUp     chan struct{}
	nextToWake *worker
	_          [cpu.LineSize]byte

	// Only the worker writes these fields.
	position   position // its place; between loops it watches the share there
	runner     runner
	mark       *marks.Mark
	clock      time.Duration // its latest reading of the clock
	alerts     uint32        // the scheduler's alerts, when the worker last found no reason to leave a loop
	leaving    bool          // it is leaving its loop early, and will give up its place
	dismissals uint64        // Serve returns once the scheduler's count differs from this
	deadline   time.Duration // or once the clock passes this
	policy     policy.Worker

	mayReportIdle bool // other threads in the worker's latest loop may still have tiles to give back

	counters                counters
	serving, busy, sleeping stopwatch
	_                       [cpu.LineSize]byte
}

// Forever is the length of a Serve that only Dismiss ends.
const Forever = time.Duration(math.MaxInt64)

// Dismissals counts the calls of Dismiss.
func (s *Scheduler) Dismissals() uint64 { return s.dismissals.Load() }

// Dismiss makes every Serve return after its present block. It does not wait.
func (s *Scheduler) Dismiss() {
	s.dismissals.Add(1)
	s.alerts.Add(1)
	s.mu.Lock()
	for s.asleep.anyBelow(s.Threads) {
		s.wakeLowest(s.Threads)
	}
	s.unlockAndWake()
}

// Serve makes the calling thread worker id, from 1 to Threads-1. It returns once
// Dismissals differs from the given count. It also returns once the given length of time has
// passed, but does not wake up for that. Only one thread at a time may serve as a given worker.
func (s *Scheduler) Serve(id int, dismissals uint64, length time.Duration) {
	w, start := &s.workers[id], policy.Now()
	w.dismissals, w.deadline = dismissals, Forever
	if length != Forever {
		w.deadline = start + length
	}
	w.serving.start(start)
	s.serving.Add(1)
	s.policy.NoteWaking()
	w.policy.NoteRunning()
	clearLabels() // the thread inherited the profiler labels of whoever made the pool
	// The worker serves again after a kernel has called runtime.Goexit.
	for goexited := true; goexited; {
		goexited = fault.ContainGoexit(w.serve)
	}
	s.serving.Add(-1)
	w.moveTo(position{})
	w.policy.StopSpinning()
	w.policy.NoteStopping()
	w.serving.stop(policy.Now())
}

// serve looks for work, and sleeps whenever it may not spin.
func (w *worker) serve() {
	s := w.scheduler
	w.mark = marks.Enter(marks.Worker, s.Owner)
	defer w.mark.Leave()
	w.policy.Busy = w.mark.Busy()
	defer func() { w.policy.Busy.IsWorker = false }()
	w.clock = policy.Now()
	w.policy.NoteRested(w.clock)
	for !w.dismissed() && w.clock < w.deadline {
		if w.poll() {
			w.policy.NoteWork(w.clock)
		}
		mustGiveWay := w.policy.MustGiveWay(w.clock)
		if mustGiveWay || w.leaving {
			w.leavePlace(mustGiveWay)
			continue // it may have a new place, and must look there before it may sleep
		}
		maySpin, idle := w.policy.MaySpin(w.clock)
		maySpin = maySpin && w.id < s.usable()
		if w.mayReportIdle && (idle >= idleAfter || !maySpin) {
			w.reportIdle(idle)
		}
		if maySpin {
			w.clock = w.policy.OfferCPU(w.clock, idle)
		} else {
			w.sleep()
			w.clock = policy.Now()
			w.policy.NoteRested(w.clock)
		}
	}
}

func (w *worker) dismissed() bool { return w.scheduler.dismissals.Load() != w.dismissals }

// poll looks for work several times, does what it finds, and reports whether it found any.
// Either way it leaves a fresh reading in w.clock.
func (w *worker) poll() bool {
	s := w.scheduler
	for range policy.PollsPerClockRead {
		if w.position.loop != nil && w.position.share().join() {
			w.help()
			return true
		}
		if !s.queue.empty() && w.mayHelp() {
			w.moveIfNeeded()
		}
		cpu.Pause()
	}
	w.clock = policy.Now()
	return false
}

// help runs tiles of the loop that the worker has joined.
func (w *worker) help() {
	if !w.mayHelp() { // the limit has fallen, or a loan has begun, since it took the place
		w.position.abandon()
		w.moveTo(position{})
		return
	}
	w.busy.start(w.clock)
	defer w.afterLoop() // also if a kernel calls runtime.Goexit
	w.runner.help(w.position, w.mark, &w.counters)
}

// afterLoop does the bookkeeping. It comes after the worker has left, so the caller does not wait for it.
func (w *worker) afterLoop() {
	clearLabels() // the loop's profiler labels, and any that a kernel set
	w.clock = policy.Now()
	w.busy.stop(w.clock)
	partition := &w.runner.partition
	w.mayReportIdle = !w.leaving && (partition.timed || partition.tracksEmptyShares())
}

// leavePlace gives up the worker's place, for good or to give way.
func (w *worker) leavePlace(giveWay bool) {
	w.leaving = false
	if giveWay {
		w.giveWay()
	} else {
		w.moveTo(position{})
	}
}

// readClock is called between blocks, about once in each blockTime.
func (w *worker) readClock() {
	w.clock = policy.Now()
	w.runner.sizer.measure(&w.runner.partition, w.clock)
	w.leaving = w.policy.MustGiveWay(w.clock)
}

// shouldLeave reports, between two blocks, whether the worker should leave its loop.
func (w *worker) shouldLeave() bool {
	s := w.scheduler
	if w.alerts != s.alerts.Load() && w.hasReasonToLeave() {
		w.leaving = true
	}
	if w.deadline != Forever && policy.Now() >= w.deadline {
		w.leaving = true
	}
	return w.leaving
}

// hasReasonToLeave looks into an alert: a dismissal, or a loop that needs the worker more.
func (w *worker) hasReasonToLeave() bool {
	s := w.scheduler
	alerts := s.alerts.Load()
	if w.dismissed() {
		return true
	}
	needed, looked := w.neededMoreElsewhere()
	if looked && !needed {
		w.alerts = alerts
	}
	return needed
}
