package sched

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A spinning worker holds one of Go's processors, so all pools together leave at
// least one to the rest of the program.
var spinners struct {
	_       [cpu.LineSize]byte
	count   atomic.Int32
	claimer atomic.Uint64 // the id of the idlePolicy whose pool last woke a worker
	_       [cpu.LineSize]byte
}

func spinnerBudget() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) - 1 }

// permit lets a worker spin. The worker keeps it until it sleeps, so that
// back-to-back loops write nothing global, but renews it to follow GOMAXPROCS.
type permit struct {
	expiry time.Duration // 0 unless it is held
	budget int32         // when it was granted
}

// hold reports whether a worker of the pool with the given id may spin.
func (p *permit) hold(id uint64, clock time.Duration) bool {
	if clock < p.expiry {
		return spinners.claimer.Load() == id || spinners.count.Load() < p.budget
	}
	p.release()
	p.budget = int32(spinnerBudget())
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
