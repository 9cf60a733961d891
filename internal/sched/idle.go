package sched

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

const (
	// DefaultSpin covers the usual gap between two loops, and is about what waking
	// a thread costs.
	DefaultSpin = 100 * time.Microsecond

	// sectionSpin is how long workers stay awake in a section that issues no loop.
	sectionSpin = 10 * time.Millisecond
)

// idlePolicy decides whether a thread with nothing to do spins or sleeps. That affects speed
// alone: whatever it says, no worker sleeps while a loop has a place that it may take.
type idlePolicy struct {
	scheduler *Scheduler
	id        uint64 // tells the pools apart as they compete for permits

	yieldWorkers atomic.Bool // the latest loop had the flag YieldWorkers
	_            [cpu.LineSize]byte
	sections     atomic.Int32
	runQueues    runQueues
}

var lastPolicyID atomic.Uint64

func (p *idlePolicy) init(s *Scheduler) {
	p.scheduler, p.id = s, lastPolicyID.Add(1)
	p.runQueues.read() // a process's first read allocates, which a loop must not
}

// maySpin reports whether a worker that has been idle for the given time stays awake.
func (p *idlePolicy) maySpin(own *spinPermit, clock, idle time.Duration) bool {
	inSection := p.inSection()
	if idle >= p.spin(inSection) || p.yieldWorkers.Load() && !inSection {
		return false
	}
	if !inSection && p.runQueues.wantProcessor(clock, p.scheduler.Threads-1) {
		return false
	}
	return own.hold(p.id, clock)
}

func (p *idlePolicy) inSection() bool { return p.sections.Load() > 0 }

func (p *idlePolicy) spin(inSection bool) time.Duration {
	if inSection {
		return max(p.scheduler.Spin, sectionSpin)
	}
	return p.scheduler.Spin
}

// SpinNow is how long an idle worker stays awake at present.
func (s *Scheduler) SpinNow() time.Duration { return s.idle.spin(s.idle.inSection()) }

// noteFlags is called by each loop. It writes only if the flag has changed, since idle workers
// keep reading that cache line.
func (p *idlePolicy) noteFlags(flags Flags) {
	yieldWorkers := flags&YieldWorkers != 0
	if yieldWorkers != p.yieldWorkers.Load() {
		p.yieldWorkers.Store(yieldWorkers)
	}
}

// noteSleep is called by a worker that gives up its processor.
func (p *idlePolicy) noteSleep() { p.runQueues.noteSleep() }

// claimPermits asks other pools' idle workers to make room, if no permit is left.
func (p *idlePolicy) claimPermits() {
	if spinners.claimer.Load() != p.id {
		spinners.claimer.Store(p.id)
	}
}

// spinAsCaller spins while mustWait holds, and reports false if the caller should sleep instead.
func (p *idlePolicy) spinAsCaller(mustWait func() bool) bool {
	spin := p.scheduler.Spin
	if p.inSection() {
		spin = max(spin, DefaultSpin) // not sectionSpin, since the helper may be waiting for this processor
	}
	return spin > 0 && spinnerBudget() > 0 && SpinWhile(mustWait, spin)
}
