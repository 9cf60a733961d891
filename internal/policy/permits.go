package policy

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A spinning worker holds one of Go's processors, so the workers of all pools together spin only on
// those that the rest of the program leaves free.
var spinners = struct {
	_       [cpu.LineSize]byte
	count   atomic.Int32  // len(holders), for reading without the lock
	claimer atomic.Uint64 // the id of the pool that last woke a worker
	_       [cpu.LineSize]byte
	mu      sync.Mutex
	holders []*spinPermit
}{holders: make([]*spinPermit, 0, runtime.NumCPU())}

// claimPermits asks the idle workers of other pools to make room, if no permit is left.
func claimPermits(id uint64) {
	if spinners.claimer.Load() != id {
		spinners.claimer.Store(id)
	}
}

// spinPermit is a worker's right to spin. The worker keeps it until it sleeps, so that
// back-to-back loops write no global state. Another worker may take a permit that has not been
// used for a while, as happens when its holder is blocked in a tile.
type spinPermit struct {
	used   atomic.Int64  // roughly the time of its last use, plus 1; 0 if it is not held
	expiry time.Duration // when it must be acquired again, in case fewer processors are free
	budget int32         // how many permits there were when it was acquired
}

const (
	permitLife    = 10 * time.Millisecond
	unusedTooLong = time.Millisecond
)

// hold keeps or acquires the permit, and reports whether the worker may spin. Id is its pool's.
func (p *spinPermit) hold(id uint64, clock time.Duration) bool {
	used := p.used.Load()
	if used == 0 || clock >= p.expiry {
		return p.acquire(clock)
	}
	if int64(clock-unusedTooLong/4) > used && !p.used.CompareAndSwap(used, int64(clock)+1) {
		return false // another worker has just taken it
	}
	// If no permit is left, the pool that last woke a worker has first claim on them.
	return spinners.claimer.Load() == id || spinners.count.Load() < p.budget
}

func (p *spinPermit) acquire(clock time.Duration) bool {
	budget := load.freeProcessors()
	spinners.mu.Lock()
	defer spinners.mu.Unlock()
	p.revoke()
	if len(spinners.holders) >= budget {
		unused := slices.IndexFunc(spinners.holders, func(other *spinPermit) bool { return int64(clock-unusedTooLong) > other.used.Load() })
		if unused >= 0 {
			spinners.holders[unused].revoke()
		}
	}
	if len(spinners.holders) >= budget {
		return false
	}
	spinners.holders = append(spinners.holders, p)
	spinners.count.Add(1)
	p.used.Store(int64(clock) + 1)
	p.expiry, p.budget = clock+permitLife, int32(budget)
	return true
}

// revoke needs spinners.mu.
func (p *spinPermit) revoke() {
	if p.used.Swap(0) != 0 {
		index := slices.Index(spinners.holders, p)
		spinners.holders = slices.Delete(spinners.holders, index, index+1)
		spinners.count.Add(-1)
	}
}

func (p *spinPermit) release() {
	if p.used.Load() != 0 {
		spinners.mu.Lock()
		defer spinners.mu.Unlock()
		p.revoke()
	}
}
