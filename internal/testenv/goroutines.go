package testenv

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
)

// PanicErrorOf calls work, and returns the PanicError that it panics with. The test fails if there
// is none.
func PanicErrorOf(t *testing.T, work func()) *pthreadpool.PanicError {
	t.Helper()
	var panicked *pthreadpool.PanicError
	require.ErrorAs(t, PanicOf(work), &panicked)
	return panicked
}

// RequireWorks checks that every thread of the pool still takes part in a loop.
func RequireWorks(t *testing.T, pool *pthreadpool.Pool) {
	t.Helper()
	var threads atomic.Int32
	OnEveryThread(pool, func(int) { threads.Add(1) })
	require.EqualValues(t, pool.Threads(), threads.Load())
}

// Returns calls work on a new goroutine, and waits for it. It reports whether work returned, and
// did not call runtime.Goexit.
func Returns(work func()) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
		returned = true
	}()
	<-done
	return returned
}

// OnManyThreads runs check on count different threads. It holds all of them at once, which makes
// the runtime create new threads.
func OnManyThreads(count int, check func()) {
	var locked, done sync.WaitGroup
	locked.Add(count)
	for range count {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			check()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
}
