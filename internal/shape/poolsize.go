package shape

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// MaxThreads is the size of the largest pool.
const MaxThreads = 4096

const threadsVariable = "PTHREADPOOL_THREADS"

// PoolSize turns a requested thread count into the size of a pool. The size counts the caller, so n
// makes n-1 workers and 1 makes none. A count of 0 asks for PTHREADPOOL_THREADS or, if that is empty or
// 0, for GOMAXPROCS, which follows the affinity mask and the container's CPU limit.
//
// If PTHREADPOOL_THREADS is invalid, PoolSize returns an error together with the size that would apply
// without the variable, for a caller that must go on regardless.
func PoolSize(threads int) (size int, err error) {
	if threads < 0 || threads > MaxThreads {
		return 0, fmt.Errorf("pthreadpool: the thread count is %d: use 1 to %d, or 0 for GOMAXPROCS", threads, MaxThreads)
	}
	if threads == 0 {
		threads, err = threadsFromEnvironment()
	}
	if threads == 0 {
		threads = min(runtime.GOMAXPROCS(0), MaxThreads)
	}
	return threads, err
}

// FollowsGOMAXPROCS reports whether PoolSize(threads) takes its size from GOMAXPROCS.
func FollowsGOMAXPROCS(threads int) bool {
	if threads == 0 {
		threads, _ = threadsFromEnvironment() // PoolSize reports a bad value
	}
	return threads == 0
}

// threadsFromEnvironment returns 0 unless the variable holds a count.
func threadsFromEnvironment() (int, error) {
	text := strings.TrimSpace(os.Getenv(threadsVariable))
	if text == "" {
		return 0, nil
	}
	threads, err := strconv.Atoi(text)
	if err != nil || threads < 0 || threads > MaxThreads {
		return 0, fmt.Errorf("pthreadpool: %s is %q: use 1 to %d, or 0 for GOMAXPROCS", threadsVariable, text, MaxThreads)
	}
	return threads, nil
}
