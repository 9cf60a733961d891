package sched

import (
	"runtime"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A spinning worker holds one of Go's processors, so all pools together leave
// at least one to the rest of the program.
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

// permit is a worker's leave to spin. The worker keeps it until it sleeps, so
// that back-to-back loops write nothing global.
type permit struct {
	held   bool
	budget int32 // when it was granted
}

// hold reports whether a worker of s may spin.
func (p *permit) hold(s *Scheduler) bool {
	if p.held {
		return spinners.claimer.Load() == s.id || spinners.count.Load() < p.budget
	}
	p.budget = spinnerBudget()
	for count := spinners.count.Load(); count < p.budget && !p.held; count = spinners.count.Load() {
		p.held = spinners.count.CompareAndSwap(count, count+1)
	}
	return p.held
}

func (p *permit) release() {
	if p.held {
		p.held = false
		spinners.count.Add(-1)
	}
}

// displacesACaller reports whether the worker's processor is one that a second
// or later caller needs, who would put it to better use than any helper does.
// The caller that it last helped counts even between two loops.
func (w *worker) displacesACaller() bool {
	callers := 0
	for _, l := range w.scheduler.loops {
		if t := l.ticket(); t&ticketInner == 0 && (t.open() || l == w.lastHelped) {
			callers++
		}
	}
	return callers > 1 && w.id+callers-1 > int(w.permit.budget)
}
