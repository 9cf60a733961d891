package testenv

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
)

// AssertNoAllocations fails if work allocates in most of its runs. A mean, as in
// testing.AllocsPerRun, would also blame work for a thread that the runtime starts
// meanwhile, which takes several objects at once.
func AssertNoAllocations(t *testing.T, pool *pthreadpool.Pool, work func()) {
	t.Helper()
	// With more processors, the runtime's caches for each would take longer to fill.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	OnEveryThread(pool, func(int) {}) // workers start in the background, and that allocates
	var byRun [21]uint64
	var before, after runtime.MemStats
	for run := range byRun {
		runtime.ReadMemStats(&before)
		work()
		runtime.ReadMemStats(&after)
		byRun[run] = after.Mallocs - before.Mallocs
	}
	assert.Zero(t, slices.Sorted(slices.Values(byRun[:]))[len(byRun)/2], "allocations in each run: %v", byRun)
}
