//go:build xnnpack && cgo

package main

import (
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/threadspy"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestXNNPACKAndGoShareOneSetOfThreads(t *testing.T) {
	const threads = 3
	t.Run("leased", func(t *testing.T) {
		before := threadspy.Started()
		assertSameThreads(t, testenv.Leased(t, threads))
		assert.Equal(t, threads-1, threadspy.Started()-before, "threads that C libraries started")
	})
	t.Run("executor", func(t *testing.T) {
		before := threadspy.Started()
		assertSameThreads(t, testenv.OnExecutor(t, threads))
		assert.Equal(t, before, threadspy.Started(), "threads that C libraries started")
	})
}

func assertSameThreads(t *testing.T, pool *pthreadpool.Pool) {
	threads := pool.Threads()
	runtime.LockOSThread() // so that the caller keeps one thread id
	defer runtime.UnlockOSThread()
	network, err := newNetwork(3, 8, 8)
	require.NoError(t, err)
	defer network.close()
	image := tensor.Random(1, 3*8*8, 1)

	// A single loop may finish without some of the workers. So repeat until both Go and XNNPACK
	// have run tiles on every thread.
	var mu sync.Mutex
	ranGo, ranC := map[int]bool{}, map[int]bool{}
	threadspy.TakeTileThreads()
	for deadline := time.Now().Add(time.Minute); len(ranGo) < threads || len(ranC) < threads; {
		require.True(t, time.Now().Before(deadline), "Go ran on %v and XNNPACK on %v", ranGo, ranC)
		_, err := network.run(pool, image)
		require.NoError(t, err)
		for _, id := range threadspy.TakeTileThreads() {
			ranC[id] = true
		}
		pool.Compute1D(4*threads, func(int) {
			time.Sleep(time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			ranGo[syscall.Gettid()] = true
		})
	}
	assert.Equal(t, ranGo, ranC)
	assert.Len(t, ranGo, threads)
}
