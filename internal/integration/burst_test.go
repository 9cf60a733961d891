package integration

import (
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// burst starts the given number of goroutines, and each calls enter. Enter must call wait, which
// blocks until all the goroutines have called it.
func burst(goroutines int, enter func(wait func())) {
	var entered, done sync.WaitGroup
	entered.Add(goroutines)
	for range goroutines {
		done.Go(func() {
			enter(func() {
				entered.Done()
				entered.Wait()
			})
		})
	}
	done.Wait()
}

func TestABurstOfCallersLeavesLittleMemoryBehind(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		const goroutines = 8000 // close to the race detector's limit
		pool := engine.New(2)
		inLoop := func(wait func()) {
			pool.Compute1D(2, func(i int) {
				if i == 0 {
					wait()
				}
			}, pp.YieldWorkers)
		}
		// Go keeps a record of every goroutine for reuse. This first burst makes those records, so
		// that they do not count below.
		burst(goroutines, func(wait func()) { wait() })
		before := testenv.LiveHeap()
		burst(goroutines, inLoop)
		assert.Less(t, testenv.LiveHeap()-before, 3<<20, "a record for each loop would be 12 MiB")
		assert.EqualValues(t, goroutines, pool.Stats().Loops)
	})
}

var garbage atomic.Pointer[[64 << 10]byte]

func TestThousandsOfFlushingCallersHoldFewThreads(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		const goroutines = 3000
		for _, pool := range []*pp.Pool{engine.New(2), nil} {
			burst(goroutines, func(wait func()) {
				wait()
				pool.Compute1D(4, func(int) {
					garbage.Store(new([64 << 10]byte))
					runtime.Gosched() // as if it were preempted
				}, pp.DisableDenormals)
			})
		}
		assert.Less(t, pprof.Lookup("threadcreate").Count(), goroutines/10+4*runtime.NumCPU())
	}, "GOMAXPROCS=2")
}

func TestFlushingKernelsMayWaitForOtherCallers(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool, goroutines := engine.New(2), 100+4*runtime.NumCPU() // more than may start at once
		burst(goroutines, func(wait func()) { pool.Compute1D(1, func(int) { wait() }, pp.DisableDenormals) })
		assert.EqualValues(t, goroutines, pool.Stats().Loops)
	})
}
