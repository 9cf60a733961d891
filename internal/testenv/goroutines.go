package testenv

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
)

// PanicErrorOf returns the PanicError that work must panic with.
func PanicErrorOf(t *testing.T, work func()) *pthreadpool.PanicError {
	t.Helper()
	var panicked *pthreadpool.PanicError
	require.ErrorAs(t, PanicOf(work), &panicked)
	return panicked
}

// RequireWorks runs a loop that needs every thread of the pool.
func RequireWorks(t *testing.T, pool *pthreadpool.Pool) {
	t.Helper()
	var threads atomic.Int32
	OnEveryThread(pool, func(int) { threads.Add(1) })
	require.EqualValues(t, pool.Threads(), threads.Load())
}

// Returns reports false if work ends its goroutine.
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

// OnManyThreads runs check on count threads at once, most of them new.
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
