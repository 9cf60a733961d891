package testenv

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/pthreadpool/pthreadpool"
)

// Threads lists the ids of the process's threads.
func Threads(t testing.TB) (ids []int) {
	entries, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		require.NoError(t, err)
		ids = append(ids, id)
	}
	return ids
}

// WorkerThreads returns the thread id of worker 1 onwards.
func WorkerThreads(pool *pthreadpool.Pool) []int {
	ids := make([]int, pool.Threads())
	OnEveryThread(pool, func(thread int) { ids[thread] = unix.Gettid() })
	return ids[1:]
}
