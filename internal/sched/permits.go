package sched

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// A spinning worker holds one of Go's processors, so all pools together leave at
// least one to the rest of the program.
var spinners = struct {
	_       [cpu.LineSize]byte
	count   atomic.Int32  // of holders
	claimer atomic.Uint64 // the id of the idlePolicy whose pool last woke a worker
	_       [cpu.LineSize]byte
	mu      sync.Mutex
	holders []*permit
}{holders: make([]*permit, 0, runtime.NumCPU())}

func spinnerBudget() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) - 1 }

// permit lets a worker spin. The worker keeps it until it sleeps, so that back-to-back loops write
// nothing global. Another worker may take it if it has not been used for a while, as when its
// holder is blocked in a tile.
type permit struct {
	used   atomic.Int64  // about when it was last used, plus 1; 0 unless it is held
	expiry time.Duration // then it is renewed, to follow GOMAXPROCS
	budget int32         // when it was granted
}

const (
	permitLife    = 10 * time.Millisecond
	unusedTooLong = time.Millisecond
)

// hold reports whether a worker of the pool with the given id may spin.
func (p *permit) hold(id uint64, clock time.Duration) bool {
	used := p.used.Load()
	if used == 0 || clock >= p.expiry {
		return p.acquire(clock)
	}
	if int64(clock-unusedTooLong/4) > used && !p.used.CompareAndSwap(used, int64(clock)+1) {
		return false // another worker has just taken it
	}
	return spinners.claimer.Load() == id || spinners.count.Load() < p.budget
}

func (p *permit) acquire(clock time.Duration) bool {
	budget := spinnerBudget()
	spinners.mu.Lock()
	defer spinners.mu.Unlock()
	p.revoke()
	if len(spinners.holders) >= budget {
		unused := slices.IndexFunc(spinners.holders, func(other *permit) bool { return int64(clock-unusedTooLong) > other.used.Load() })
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

// revoke needs the lock.
func (p *permit) revoke() {
	if p.used.Swap(0) != 0 {
		index := slices.Index(spinners.holders, p)
		spinners.holders = slices.Delete(spinners.holders, index, index+1)
		spinners.count.Add(-1)
	}
}

func (p *permit) release() {
	if p.used.Load() != 0 {
		spinners.mu.Lock()
		defer spinners.mu.Unlock()
		p.revoke()
	}
}
