package shape

import (
	"fmt"
	"runtime"
)

// MaxThreads is the size of the largest pool.
const MaxThreads = 4096

// PoolSize decides the size of every pool. The size counts the caller, so n
// makes n-1 workers and 1 makes none. 0 asks for GOMAXPROCS, which follows the
// affinity mask and the container's CPU limit.
func PoolSize(threads int) (int, error) {
	switch {
	case threads < 0 || threads > MaxThreads:
		return 0, fmt.Errorf("pthreadpool: the thread count is %d: use 1 to %d, or 0 for GOMAXPROCS", threads, MaxThreads)
	case threads == 0:
		return min(runtime.GOMAXPROCS(0), MaxThreads), nil
	}
	return threads, nil
}
