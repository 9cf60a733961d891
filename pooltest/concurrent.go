package pooltest

import (
	"runtime"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/race"
)

// This file makes a loop's tiles really overlap. Nothing else shows scratch space that C tiles
// share, or that Go tiles share in a build without the race detector.

// maxYields bounds how long a simulation's threads wait for each other in total, to some milliseconds
// of spinning. Without a bound, each wait on a busy machine could take a whole time slice.
const maxYields = 16

// overlapAttempt records how far a simulation has succeeded in making tiles overlap.
type overlapAttempt struct {
	tried    atomic.Bool  // some loop was run by runConcurrently
	overlaps atomic.Int64 // parts that began while another was running
	yields   atomic.Int64 // once this reaches maxYields, the threads no longer wait for each other
}

func hasSeveralCPUs() bool { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) > 1 }

// runConcurrently runs the parts in rounds, with one part for each thread. The threads wait for each
// other at the start of each round, so that even short parts overlap.
func (l simulatedLoop) runConcurrently(parts []part, a *overlapAttempt) (*fault.PanicError, error) {
	a.tried.Store(true)
	if !hasSeveralCPUs() {
		a.yields.Store(maxYields) // tiles cannot overlap on one CPU, so the threads need not wait
	}
	var arrived, running atomic.Int64
	var stopped atomic.Bool
	work := func(thread int, o *outcome) {
		defer func() {
			if o.failed() {
				stopped.Store(true)
			}
		}()
		for n := thread; n < len(parts) && !o.failed(); n += l.threads {
			arrived.Add(1)
			endOfRound := int64(min(n-thread+l.threads, len(parts)))
			a.await(func() bool { return arrived.Load() >= endOfRound || stopped.Load() })
			if stopped.Load() {
				return
			}
			parts[n].thread = thread
			overlaps := running.Add(1) > 1
			l.runAsWorker(parts[n:n+1], o)
			running.Add(-1)
			if overlaps {
				a.overlaps.Add(1)
			}
		}
	}
	return l.onGoroutines(work, func() {})
}

// await spins until ready reports true. It does not sleep, because it would wake only after the other
// thread's tile had ended. It yields seldom, because otherwise the two goroutines would alternate on
// one processor before a second processor had woken.
func (a *overlapAttempt) await(ready func() bool) {
	for a.yields.Load() < maxYields {
		for range spinsPerYield() {
			if ready() {
				return
			}
		}
		a.yields.Add(1)
		runtime.Gosched()
	}
}

func spinsPerYield() int {
	if race.Enabled { // it makes each spin far slower
		return 1 << 13
	}
	return 1 << 17
}
