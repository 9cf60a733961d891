package clib_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// Go reports no deadlock in any program that is built with cgo.
func TestGoStillReportsADeadlock(t *testing.T) {
	if os.Getenv("PTHREADPOOL_TEST_EXEC") != "" {
		t.Skip("the program is run directly, with no emulator or loader in front")
	}
	program := filepath.Join(t.TempDir(), "program.exe")
	build := exec.Command("go", "build", "-o", program, "./testdata/deadlock")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience/2)
	defer cancel()
	for _, use := range []string{"import", "default", "named", "inference"} {
		run := exec.CommandContext(ctx, program, use)
		run.Env = append(os.Environ(), "PTHREADPOOL_ENGINE=", "GOMAXPROCS=4")
		output, _ = run.CombinedOutput()
		require.Contains(t, string(output), "all goroutines are asleep", use)
	}
}

func TestATimerIsSetWhenCsThreadsLeaveGo(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	clib.PutOffStallTimer()
	clib.StopStallTimer()
	<-clib.CallbacksReady()
	testenv.Await(t, "the probe has set the timer", clib.StopStallTimer)

	cPool, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer cPool.Destroy()
	require.NoError(t, cPool.Parallelize1D(2, func(int) {}, 0))
	assert.True(t, clib.StopStallTimer(), "after a loop with a Go kernel")

	pool := testenv.Native(t).New(2, pp.WithThreadName("worker")) // so that the worker has come
	clib.StopStallTimer()
	require.NoError(t, pool.Close())
	assert.True(t, clib.StopStallTimer(), "after a term")
}
