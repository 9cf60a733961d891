//go:build amd64 || arm64 || 386 || arm

package pthreadpool_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// These are variables and not constants, so that the arithmetic happens at run time.
var smallestNormal, denormal, half, huge float32 = 0x1p-126, 0x1p-130, 0.5, 0x1p30

func flushesResults() bool { return math.Float32bits(smallestNormal*half) == 0 }
func flushesInputs() bool  { return math.Float32bits(denormal*huge) == 0 }
func flushing() bool       { return flushesResults() || flushesInputs() }

func assertFlushing(t *testing.T, want bool) {
	assert.Equal(t, want, flushesResults(), "results")
	assert.Equal(t, want, flushesInputs(), "inputs")
}

func TestDenormalsFlagReachesEveryShape(t *testing.T) {
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		s.bind(func(box) { assertFlushing(t, true) })(pool, someDims, pp.YieldWorkers, pp.DisableDenormals)
		s.bind(func(box) { assertFlushing(t, false) })(pool, someDims)
	})
}

func TestDenormalsAreFlushedAndRestoredOnEveryThread(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		runtime.LockOSThread() // so that the checks see the thread that ran the loops
		defer runtime.UnlockOSThread()
		for _, end := range []func(){func() {}, func() { panic("kernel") }} {
			_ = testenv.PanicOf(func() {
				testenv.OnEveryThread(pool, func(int) {
					pool.Compute1D(1, func(int) {}, pp.DisableDenormals) // must leave flushing on when it ends
					assertFlushing(t, true)
					end()
				}, pp.DisableDenormals)
			})
			testenv.OnEveryThread(pool, func(int) { assertFlushing(t, false) })
		}
	})
}

func TestPoolCanFlushDenormalsByDefault(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, threads := range []int{1, 3} {
			pool := engine.New(threads, pp.WithDenormalsDisabled())
			testenv.OnEveryThread(pool, func(int) { assertFlushing(t, true) })
			pp.Reduce(pool, 1, 1, 0, func(int, int) int { return 0 }, func(int, int) int {
				assertFlushing(t, true)
				return 0
			})
			assertFlushing(t, false)
		}
	})
}

func TestFlushingDoesNotLeakToOtherThreads(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t) {
			return
		}
		pool := engine.New(3)
		check := func() { assert.False(t, flushing()) }
		require.False(t, testenv.Returns(func() {
			testenv.OnEveryThread(pool, func(int) {
				testenv.OnManyThreads(10, check)
				time.Sleep(time.Millisecond)
				assertFlushing(t, true)
				runtime.Goexit()
			}, pp.DisableDenormals)
		}))
		testenv.OnManyThreads(60, check)
		testenv.OnEveryThread(pool, func(int) { check() })
	})
}

func TestAPoolMadeInsideAFlushingKernelDoesNotFlush(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var pool *pp.Pool
		pool.Compute1D(1, func(int) { pool = engine.New(3) }, pp.DisableDenormals)
		testenv.OnEveryThread(pool, func(int) { assertFlushing(t, false) })
	})
}

func TestInnerLoopsInheritFlushingOnAnyPool(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, outer *pp.Pool) {
		testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
			middle, inner := engine.New(3), engine.New(2)
			onLast := func(pool *pp.Pool, want bool, then func(), flags ...pp.Flags) {
				testenv.OnEveryThread(pool, func(thread int) {
					assertFlushing(t, want)
					if thread == pool.Threads()-1 {
						then()
					}
				}, flags...)
			}
			for _, flags := range []pp.Flags{pp.DisableDenormals, 0} { // the second pass checks that flushing does not stay on
				want := flags != 0
				onLast(outer, want, func() {
					onLast(middle, want, func() { onLast(inner, want, func() {}) })
				}, flags)
				middle.Compute1D(1, func(int) { onLast(middle, want, func() {}) }, flags)
			}
		})
	})
}
