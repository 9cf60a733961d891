//go:build cgo && unix && (amd64 || arm64 || 386 || arm)

package legacyabi_test

import (
	"runtime"
	"sync"
	"testing"
	"unsafe"

	// a pool is an opaque C pointer
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

var changedMode = cloops.Mode{Flush: true, RoundUpward: true}

// inMode runs work in a mode that C has set, as a careful program does.
func inMode(mode cloops.Mode, work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mode.Call(work)
}

func assertDefaultModeEverywhere(t *testing.T) {
	testenv.OnManyThreads(100, func() { assert.Zero(t, cpu.CurrentFloatMode()) })
}

// lockThreadsMeanwhile calls work again and again, while goroutines take each new thread for
// themselves. So whenever work wakes a goroutine or blocks, Go must create a thread.
func lockThreadsMeanwhile(work func()) {
	var holders sync.WaitGroup
	release := make(chan struct{})
	for range 40 {
		holders.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			<-release
		})
		work()
	}
	close(release)
	holders.Wait()
}

func TestCTilesHaveTheirCallersMode(t *testing.T) {
	eachKind(t, func(t *testing.T, pool unsafe.Pointer) {
		for _, mode := range []cloops.Mode{{RoundUpward: true}, {Flush: true}, changedMode, {}} {
			assert.Equal(t, 64, mode.Count(pool, 64), "%+v", mode)
		}
	})
}

func TestGoTilesHaveTheirCallersRounding(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		for _, upward := range []bool{true, false} {
			inMode(cloops.Mode{RoundUpward: upward}, func() {
				check := func(int) { assert.Equal(t, upward, cloops.RoundsUpward()) }
				testenv.OnEveryThread(pool, check)
				testenv.OnEveryThread(pool, check, pthreadpool.DisableDenormals)
			})
		}
	})
}

func TestGoKernelsOfARealPoolHaveTheirCallersRounding(t *testing.T) {
	pool := cpthreadpool.FromHandle(realPool(t))
	var arrived sync.WaitGroup
	arrived.Add(3)
	inMode(cloops.Mode{RoundUpward: true}, func() {
		require.NoError(t, pool.Compute1D(3, func(int) {
			arrived.Done()
			arrived.Wait()
			assert.True(t, cloops.RoundsUpward())
		}))
	})
}

func TestSimulatedPoolsKeepTheCallersRounding(t *testing.T) {
	pooltest.Check(t, func(pool *pthreadpool.Pool) []int {
		upward := make([]int, 64)
		inMode(cloops.Mode{RoundUpward: true}, func() {
			pool.Compute1D(len(upward), func(i int) { upward[i] = int(cpu.CurrentFloatMode()) })
		})
		return upward
	})
}

func TestAModeOfCDoesNotLeakToGosThreads(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t, "GOMAXPROCS=4") {
			return
		}
		handle := legacyabi.Handle(engine.New(4, pthreadpool.WithSpin(0)))
		lockThreadsMeanwhile(func() { assert.Equal(t, 16, changedMode.Count(handle, 16)) })
		assertDefaultModeEverywhere(t)
	})
}

func TestAHostsThreadsServeInTheDefaultModeAndGetTheirOwnBack(t *testing.T) {
	var threads sync.WaitGroup
	pool := testenv.Engine{T: t}.New(3, pthreadpool.WithThreadHooks(pthreadpool.ThreadHooks{
		Create: func(_ int, serve func()) (any, error) {
			threads.Go(func() {
				inMode(changedMode, func() {
					serve()
					assert.True(t, cloops.RoundsUpward())
				})
			})
			return nil, nil
		},
		Join: func(any) { threads.Wait() },
	}), pthreadpool.WithThreadCallbacks(func(int) { assert.Zero(t, cpu.CurrentFloatMode()) }, nil))
	testenv.OnEveryThread(pool, func(int) { assert.Zero(t, cpu.CurrentFloatMode()) })
}

func TestAWrappedPoolsThreadsServeInTheDefaultModeAndGetTheirOwnBack(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	handle := realPool(t)
	cloops.SwapWorkersRounding(handle, true)
	pool, err := pthreadpool.Wrap(handle)
	require.NoError(t, err)
	lockThreadsMeanwhile(func() { testenv.OnEveryThread(pool, func(int) { assert.Zero(t, cpu.CurrentFloatMode()) }) })
	require.NoError(t, pool.Close())
	assertDefaultModeEverywhere(t)
	assert.Equal(t, 2, cloops.SwapWorkersRounding(handle, false))
}
