//go:build cgo && unix

package cthread_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestASlowReadinessThreadDoesNotMeanThatInitIsRunning(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	cthread.LoseReadinessThread()
	assert.False(t, cthread.Initializing())
	<-cthread.Ready()
}

func TestATimerIsSetWhenCThreadsLeaveGo(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	cthread.PutOffStallTimer()
	cthread.StopStallTimer()
	<-cthread.Ready()
	testenv.Await(t, "the readiness thread has set the timer", cthread.StopStallTimer)

	cPool, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer cPool.Destroy()
	require.NoError(t, cPool.Parallelize1D(2, func(int) {}, 0))
	assert.True(t, cthread.StopStallTimer(), "after a loop with a Go kernel")

	pool := testenv.Native(t).New(2, pp.WithThreadName("worker")) // with a name, New waits until the worker is in Go
	cthread.StopStallTimer()
	require.NoError(t, pool.Close())
	assert.True(t, cthread.StopStallTimer(), "after a term")
}
