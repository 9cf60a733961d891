package testenv

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
)

const (
	runsInBatch = 50
	// A pool allocates a few times as it warms up, and which thread does what first is a matter of
	// chance. So the early batches may allocate.
	warmUpBatches = 5
)

// AssertNoAllocations fails unless work, once it is warm, runs 50 times with no allocation at all, on
// any goroutine. It leaves out the threads, goroutines and waiters that the runtime keeps for reuse.
func AssertNoAllocations(t assert.TestingT, pool *pthreadpool.Pool, work func()) {
	if t, isTest := t.(testing.TB); isTest {
		t.Helper()
	}
	OnEveryThread(pool, func(int) {}) // workers start in the background, and that allocates
	work()
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	var sites []string
	before := allocationsBySite()
	for range warmUpBatches + 1 {
		runtime.MemProfileRate = 1
		runBatch(work)
		runtime.MemProfileRate = 0
		after := allocationsBySite()
		sites = slices.DeleteFunc(slices.Collect(maps.Keys(after)), func(site string) bool { return after[site] == before[site] })
		if len(sites) == 0 {
			return
		}
		before = after
	}
	assert.Empty(t, sites, "these allocate")
}

func runBatch(work func()) {
	for range runsInBatch {
		work()
	}
}

func allocationsBySite() map[string]int64 {
	runtime.GC() // which publishes the profile
	count, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*count+100)
	count, _ = runtime.MemProfile(records, true)
	allocations := map[string]int64{}
	for _, record := range records[:count] {
		site := siteOf(record.Stack())
		if site != "" {
			allocations[site] += record.AllocObjects
		}
	}
	return allocations
}

// siteOf is the innermost line of this module in a stack, or "" if the allocation does not count.
func siteOf(stack []uintptr) string {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case frame.Function == "runtime.acquireSudog":
			return ""
		case strings.HasPrefix(frame.Function, "github.com/pthreadpool/pthreadpool"):
			return fmt.Sprintf("%s:%d", frame.Function, frame.Line)
		}
	}
	return ""
}
