package integration

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func liveHeap() int {
	for range 3 { // a sync.Pool keeps its contents until the second collection
		runtime.GC()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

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
		before := liveHeap()
		burst(goroutines, inLoop)
		assert.Less(t, liveHeap()-before, 3<<20, "a record for each loop would be 12 MiB")
		assert.EqualValues(t, goroutines, pool.Stats().Loops)
	})
}
