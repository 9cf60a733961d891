package pthreadpool_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func panicErrorOf(t *testing.T, work func()) *pp.PanicError {
	t.Helper()
	var panicked *pp.PanicError
	require.ErrorAs(t, testenv.PanicOf(work), &panicked)
	return panicked
}

func requireWorks(t *testing.T, pool *pp.Pool) {
	t.Helper()
	var threads atomic.Int32
	testenv.OnEveryThread(pool, func(int) { threads.Add(1) })
	require.EqualValues(t, pool.Threads(), threads.Load())
}

// returns reports false if work ends its goroutine.
func returns(work func()) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
		returned = true
	}()
	<-done
	return returned
}

func count(n *atomic.Int64, _ int) { n.Add(1) }

// eachEngineIsolated is for tests that look at the whole process, or could kill it.
func eachEngineIsolated(t *testing.T, test func(t *testing.T, engine testenv.Engine), env ...string) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if testenv.Isolated(t, env...) {
			test(t, engine)
		}
	})
}

// onManyThreads runs check on count threads at once, most of them new.
func onManyThreads(count int, check func()) {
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
