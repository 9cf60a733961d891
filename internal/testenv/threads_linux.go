package testenv

import (
	"os"
	"slices"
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

// WorkerThreads returns the thread id of worker 1 onwards. Tile.Thread cannot tell which worker is
// which, since workers may swap places. So this lets one more worker into each loop.
func WorkerThreads(pool *pthreadpool.Pool) []int {
	defer func(active int) { _ = pool.SetActiveThreads(active) }(pool.ActiveThreads())
	var workers []int
	for active := 2; active <= pool.Threads(); active++ {
		if err := pool.SetActiveThreads(active); err != nil {
			panic(err)
		}
		ids := make([]int, active)
		OnEveryThread(pool, func(thread int) { ids[thread] = unix.Gettid() })
		for _, id := range ids[1:] {
			if !slices.Contains(workers, id) {
				workers = append(workers, id)
			}
		}
	}
	return workers
}
