package integration

import (
	"io"
	"runtime"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestPanicsInThreadCallbacksAreReported(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var exits atomic.Int32
		failOnWorker2 := func(worker int) {
			if worker == 2 {
				panic(io.EOF)
			}
		}
		base := []pp.Option{pp.WithThreads(3), pp.WithEngine(engine.Kind)}
		_, err := pp.New(append(base, pp.WithThreadCallbacks(failOnWorker2, func(int) { exits.Add(1) }))...)
		require.ErrorIs(t, err, io.EOF)
		require.ErrorContains(t, err, "worker 2: the start callback")
		assert.EqualValues(t, 2, exits.Load())

		pool, err := pp.New(append(base, pp.WithThreadCallbacks(nil, failOnWorker2))...)
		require.NoError(t, err)
		require.ErrorContains(t, pool.Close(), "worker 2: the exit callback")
	})
}

func TestCallbacksMayLockTheThreadAndUseThePool(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		var pool *pp.Pool
		var ran atomic.Int64
		pool = engine.New(3, pp.WithThreadCallbacks(func(int) { runtime.LockOSThread() }, func(int) {
			pp.LegacyCompute1D(pool, count, &ran, 5)
			assert.NoError(t, pool.Close())
		}))
		testenv.RequireWorks(t, pool)
		require.NoError(t, pool.Close())
		assert.EqualValues(t, 10, ran.Load())
	})
}

// The owner of a wrapped C pool destroys it right after Close, so Close must finish before it
// returns whenever it can. In these cases it can, but might seem to be inside one of the pool's
// kernels. For example, a deferred call runs while the frames of the kernel that panicked are still
// on the stack.
func TestCloseOfAnIdlePoolIsNotPutOff(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		other := engine.New(2)
		for name, scenario := range map[string]func(pool *pp.Pool, closePool func()){
			"after a panic": func(pool *pp.Pool, closePool func()) {
				defer closePool()
				pool.Compute1D(1, func(int) { panic("kernel") })
			},
			"after Goexit": func(pool *pp.Pool, closePool func()) {
				defer closePool()
				pool.Compute1D(1, func(int) { runtime.Goexit() })
			},
			"after a panic in Lend": func(pool *pp.Pool, closePool func()) {
				defer closePool()
				_ = pool.Lend(func(unsafe.Pointer) { panic(io.EOF) })
			},
			"in another pool's kernel": func(_ *pp.Pool, closePool func()) { other.Compute1D(1, func(int) { closePool() }) },
			"in another pool's Lend": func(_ *pp.Pool, closePool func()) {
				if other.Lend(func(unsafe.Pointer) { closePool() }) != nil {
					closePool()
				}
			},
		} {
			var exited, complete atomic.Bool
			pool := engine.New(2, pp.WithThreadCallbacks(nil, func(int) { exited.Store(true) }))
			testenv.Returns(func() {
				_ = testenv.PanicOf(func() { scenario(pool, func() { complete.Store(pool.Close() == nil && exited.Load()) }) })
			})
			assert.True(t, complete.Load(), name)
		}
	})
}
