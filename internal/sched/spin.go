package sched

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// This file decides who may spin, and for how long. That affects speed alone.

const (
	// DefaultSpin covers the usual gap between two loops, and is about what waking
	// a thread costs.
	DefaultSpin = 100 * time.Microsecond

	// sectionSpin is how long workers stay awake in a section that issues no loop.
	sectionSpin = 10 * time.Millisecond

	// callerMinSpin is how long a caller waits awake for its helpers, whatever the
	// setting: about the time that it takes one to leave.
	callerMinSpin = 5 * time.Microsecond

	pollsPerClockRead = 8
)

// Section lengthens the idle workers' spin while body runs.
func (s *Scheduler) Section(body func()) {
	s.sections.Add(1)
	defer s.sections.Add(-1)
	body()
}

func (s *Scheduler) inSection() bool { return s.sections.Load() > 0 }

// SpinNow is how long an idle worker stays awake at present.
func (s *Scheduler) SpinNow() time.Duration {
	if s.inSection() {
		return max(s.Spin, sectionSpin)
	}
	return s.Spin
}

func (w *worker) maySpin(clock, idle time.Duration) bool {
	s := w.scheduler
	if (idle >= s.Spin || s.yield.Load()) && (!s.inSection() || idle >= s.SpinNow()) {
		return false
	}
	if s.givingWay.Load() && s.givingWay.Swap(false) {
		return false
	}
	return w.id < s.usable() && w.permit.hold(s, clock)
}

// spinAsCaller reports false if waiting still holds after a caller's spin.
func (s *Scheduler) spinAsCaller(waiting func() bool) bool {
	if SpinWhile(waiting, callerMinSpin) {
		return true
	}
	spin := s.Spin
	if s.inSection() {
		spin = max(spin, DefaultSpin) // no longer: the helper may be waiting for this very processor
	}
	return spin > 0 && spinnerBudget() > 0 && SpinWhile(waiting, spin)
}

// SpinWhile reports false if waiting still holds after the given time.
func SpinWhile(waiting func() bool, spin time.Duration) bool {
	var start time.Duration
	for {
		for range 2 * pollsPerClockRead {
			if cpu.Pause(); !waiting() {
				return true
			}
		}
		if t := now(); start == 0 {
			start = t
		} else if t-start >= spin {
			return false
		}
	}
}

var clockStart = time.Now()

// now is also the preemption point of every spin loop: it checks its stack, so the
// collector can stop a spinner even on a thread that has lost its signals.
//
//go:noinline
func now() time.Duration { return time.Since(clockStart) }

// A spinning worker holds one of Go's processors, so all pools together leave at
// least one to the rest of the program.
var spinners struct {
	_       [cpu.LineSize]byte
	count   atomic.Int32
	claimer atomic.Uint64 // the id of the scheduler that last woke a worker
	_       [cpu.LineSize]byte
}

func spinnerBudget() int32 { return int32(min(runtime.GOMAXPROCS(0), runtime.NumCPU()) - 1) }

// claimPermits asks other pools' spinners to make room if there is none.
func (s *Scheduler) claimPermits() {
	if spinners.claimer.Load() != s.id {
		spinners.claimer.Store(s.id)
	}
}

// permit lets a worker spin. The worker keeps it until it sleeps, so that
// back-to-back loops write nothing global, but renews it to follow GOMAXPROCS.
type permit struct {
	expiry time.Duration // 0 unless it is held
	budget int32         // when it was granted
}

// hold reports whether a worker of s may spin.
func (p *permit) hold(s *Scheduler, clock time.Duration) bool {
	if clock < p.expiry {
		return spinners.claimer.Load() == s.id || spinners.count.Load() < p.budget
	}
	p.release()
	p.budget = spinnerBudget()
	for count := spinners.count.Load(); count < p.budget; count = spinners.count.Load() {
		if spinners.count.CompareAndSwap(count, count+1) {
			p.expiry = clock + sectionSpin
			return true
		}
	}
	return false
}

func (p *permit) release() {
	if p.expiry != 0 {
		p.expiry = 0
		spinners.count.Add(-1)
	}
}
