// Package policy decides when a pool's threads spin, sleep, are woken, and give way to the rest of the
// program. Its answers affect speed alone. README.md gives the reason for each.
package policy

import (
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

const (
	// DefaultSpin covers the usual gap between two loops, and is about what waking a thread costs.
	DefaultSpin = 100 * time.Microsecond

	// sectionSpin is how long workers stay awake in a section that issues no loop.
	sectionSpin = 10 * time.Millisecond
)

// Pool is the policy's state for one pool.
type Pool struct {
	id           uint64 // tells the pools apart as they compete for permits
	spin         time.Duration
	countCallers func() int

	yieldWorkers atomic.Bool // the latest loop had the flag YieldWorkers
	clock        coarseClock
	_            [cpu.LineSize]byte
	sections     atomic.Int32
	awake        atomic.Int32 // the workers that are in Go and not asleep
}

var lastPoolID atomic.Uint64

// Init readies p. Spin is how long an idle worker stays awake. CountCallers counts the goroutines that
// are in the pool's loops.
func (p *Pool) Init(spin time.Duration, countCallers func() int) {
	p.id, p.spin, p.countCallers = lastPoolID.Add(1), spin, countCallers
	load.warmUp()
}

// NoteYieldWorkers is called by each loop. It writes only if the flag has changed, since idle workers
// keep reading that cache line.
func (p *Pool) NoteYieldWorkers(flag bool) {
	if flag != p.yieldWorkers.Load() {
		p.yieldWorkers.Store(flag)
	}
}

// NoteWaking is called when a worker arrives, or by the thread that wakes it.
func (p *Pool) NoteWaking() {
	p.awake.Add(1)
	load.noteHandover(Now())
	claimPermits(p.id)
}

// WakeIdleProcessor gets a goroutine that was just woken onto an idle processor. Go reserves the
// goroutine that was woken last for the waker's own processor, and lets an idle processor take it only
// after 60 µs or more. So this starts an empty goroutine, which takes over that reservation.
func WakeIdleProcessor() {
	polls.emptyGoroutines.Add(1)
	go func() { polls.emptyGoroutines.Add(-1) }()
}

// BeginSection lengthens the workers' spin until EndSection. It returns how many more of the given
// number of workers should be woken.
func (p *Pool) BeginSection(workers int) (toWake int) {
	p.sections.Add(1)
	awake := int(p.awake.Load())
	if awake >= workers {
		return 0
	}
	load.forgetIfStale(Now())
	return max(min(workers, load.freeProcessors())-awake, 0)
}

// EndSection undoes BeginSection.
func (p *Pool) EndSection() { p.sections.Add(-1) }

func (p *Pool) inSection() bool { return p.sections.Load() > 0 }

// spinNow is how long an idle worker stays awake at present.
func (p *Pool) spinNow() time.Duration {
	if p.inSection() {
		return max(p.spin, sectionSpin)
	}
	return p.spin
}

// SectionWouldBridge reports whether an open section would have kept the workers awake through a pause of that
// length.
func (p *Pool) SectionWouldBridge(pause time.Duration) bool {
	return !p.inSection() && pause > p.spin && pause < sectionSpin && !Saturated()
}

// SpinAsCaller spins while mustWait holds, and reports false if the caller should sleep instead.
func (p *Pool) SpinAsCaller(mustWait func() bool) bool {
	spin := p.spin
	if p.inSection() {
		spin = max(spin, DefaultSpin) // not sectionSpin, since the helper may be waiting for this processor
	}
	return spin > 0 && load.freeProcessors() > 0 && SpinWhile(mustWait, spin)
}
