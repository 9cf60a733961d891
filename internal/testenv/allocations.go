package testenv

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
)

const (
	runsInBatch = 50
	// A new pool allocates a few times, as each thread does something for the first time. When that
	// happens is a matter of chance, so this many batches may allocate.
	warmUpBatches = 5
)

// AssertNoAllocations fails unless work, after warming up, runs 50 times in a row with no
// allocation on any goroutine. It ignores what the runtime allocates and keeps for reuse: threads,
// goroutines, and the records of blocked goroutines.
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
	runtime.GC() // the memory profile shows allocations only after a collection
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

// measuringFunctions matches this file's functions that allocate. They do so while the profile is off,
// but the runtime records the first allocation after any change of the rate.
var measuringFunctions = regexp.MustCompile(`/testenv\.(AssertNoAllocations|allocationsBySite|siteOf)\b`)

// siteOf returns the function and line of the innermost frame that belongs to this module. It
// returns "" if the allocation is to be ignored.
func siteOf(stack []uintptr) string {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case frame.Function == "runtime.acquireSudog":
			return ""
		case measuringFunctions.MatchString(frame.Function):
			return ""
		case strings.HasPrefix(frame.Function, "github.com/pthreadpool/pthreadpool"):
			return fmt.Sprintf("%s:%d", frame.Function, frame.Line)
		}
	}
	return ""
}

// LiveHeap returns the bytes of the heap that are reachable.
func LiveHeap() int {
	for range 3 { // a sync.Pool keeps its contents until the second collection
		runtime.GC()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
