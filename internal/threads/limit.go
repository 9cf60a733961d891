package threads

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
)

// spareThreads is how many threads are left for the runtime itself, beyond one for each of its processors.
const spareThreads = 4

// reserved counts the threads of the groups that are starting.
var reserved struct {
	sync.Mutex
	threads int
}

// reserve checks that the runtime can start count more threads, since it ends the program if
// it fails to. Call release once the threads exist.
func reserve(count int) (release func(), err error) {
	reserved.Lock()
	defer reserved.Unlock()
	limit := debug.SetMaxThreads(math.MaxInt32) // there is no other way to read it
	debug.SetMaxThreads(limit)
	have, _ := runtime.ThreadCreateProfile(nil)
	room := limit - have - reserved.threads - runtime.GOMAXPROCS(0) - spareThreads
	if count > room {
		return nil, fmt.Errorf("pthreadpool: workers with names, affinity or callbacks need %d threads, but Go's limit of %d "+
			"leaves room for %d; ask for fewer, or raise it with debug.SetMaxThreads", count, limit, max(room, 0))
	}
	if err := cthread.CheckRoom(reserved.threads + count + spareThreads); err != nil {
		return nil, err
	}
	reserved.threads += count
	return func() {
		reserved.Lock()
		defer reserved.Unlock()
		reserved.threads -= count
	}, nil
}
