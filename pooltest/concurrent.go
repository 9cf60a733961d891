package pooltest

import (
	"runtime"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// This file makes a loop's tiles really overlap. Nothing else shows scratch space that C tiles
// share, or that Go tiles share in a build without the race detector.

// maxYields is some milliseconds. It bounds how long a simulation's threads wait for each other,
// since on a busy machine each wait may take a time slice.
const maxYields = 16

// meetings is how a simulation's attempts to overlap tiles have gone.
type meetings struct {
	tried    atomic.Bool
	overlaps atomic.Int64 // parts that began while another was running
	yields   atomic.Int64
}

func hasSeveralCPUs() bool { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) > 1 }

// runConcurrently has the threads start each of their parts together, so that even short ones overlap.
func (l simulatedLoop) runConcurrently(parts []part, m *meetings) (*fault.PanicError, error) {
	m.tried.Store(true)
	if !hasSeveralCPUs() {
		m.yields.Store(maxYields) // to wait would be in vain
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
			endOfStep := int64(min(n-thread+l.threads, len(parts)))
			m.await(func() bool { return arrived.Load() >= endOfStep || stopped.Load() })
			if stopped.Load() {
				return
			}
			parts[n].thread = thread
			overlaps := running.Add(1) > 1
			l.runAsWorker(parts[n:n+1], o)
			running.Add(-1)
			if overlaps {
				m.overlaps.Add(1)
			}
		}
	}
	return l.onGoroutines(work, func() {})
}

// await spins, since a thread that slept would wake after the other's tile had ended. It yields
// seldom, or the two goroutines would take turns on one processor before another had woken.
func (m *meetings) await(ready func() bool) {
	for m.yields.Load() < maxYields {
		for range spinsPerYield {
			if ready() {
				return
			}
		}
		m.yields.Add(1)
		runtime.Gosched()
	}
}
