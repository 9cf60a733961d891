package pthreadpool_test

import (
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func explode(value any) { panic(value) }

func TestKernelPanicReachesTheCallerOnEveryPath(t *testing.T) {
	eachPoolAndShape(t, func(t *testing.T, pool *pp.Pool, s shape) {
		tiles := s.serialTiles(someDims)
		for _, bad := range []box{tiles[0], tiles[len(tiles)-1]} {
			panicked := testenv.PanicErrorOf(t, func() {
				s.bind(func(b box) {
					if b == bad {
						explode(io.EOF)
					}
				})(pool, someDims)
			})
			assert.Equal(t, io.EOF, panicked.Value)
			require.ErrorIs(t, panicked, io.EOF)
			assert.Contains(t, string(panicked.Stack), "explode")
		}
		require.Equal(t, tiles, sorted(s.record(pool, someDims)))
	})
}

func TestPanicOnEachThreadWaitsForRunningTiles(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for bad := range pool.Threads() {
			var finished atomic.Int32
			panicked := testenv.PanicErrorOf(t, func() {
				testenv.OnEveryThread(pool, func(thread int) {
					if thread == bad {
						explode(thread)
					}
					time.Sleep(time.Millisecond)
					finished.Add(1)
				})
			})
			assert.Equal(t, bad, panicked.Value)
			require.NoError(t, panicked.Unwrap())
			assert.EqualValues(t, pool.Threads()-1, finished.Load())
		}
	})
}

func TestPanicStopsABlockThatIsAlreadyClaimed(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		const tiles, gate = 10000, 5 // tile number gate is inside the caller's first block
		var ran atomic.Int32
		callerAtGate, workerIn := make(chan struct{}), make(chan struct{})
		require.Error(t, testenv.PanicOf(func() {
			pool.Compute1D(tiles, func(i int) {
				ran.Add(1)
				switch i {
				case 0:
					<-workerIn
				case gate:
					before := pool.Stats().Asleep
					close(callerAtGate)
					testenv.Await(t, "the worker has left and sleeps", func() bool { return pool.Stats().Asleep > before })
				case tiles / 2:
					close(workerIn)
					<-callerAtGate
					explode("stop")
				}
			})
		}))
		assert.EqualValues(t, gate+2, ran.Load())
	})
}

func TestNestedPanicIsWrappedOnce(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		panicked := testenv.PanicErrorOf(t, func() {
			pool.Compute1D(4, func(int) { pool.Compute1D(4, func(int) { explode("inner") }) })
		})
		assert.Equal(t, "inner", panicked.Value)
		assert.Regexp(t, `(?s)^pthreadpool: panic: inner\n.*explode`, panicked.Error())
	})
}

func TestLegacyTurnIsReleasedByPanicAndGoexit(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		require.Error(t, testenv.PanicOf(func() { pp.LegacyCompute1D(pool, func(int, int) { explode(1) }, 0, 9) }))
		assert.False(t, testenv.Returns(func() { pp.LegacyCompute1D(pool, func(int, int) { runtime.Goexit() }, 0, 1) }))
		assert.True(t, testenv.Returns(func() { pp.LegacyCompute1D(pool, func(int, int) {}, 0, 9) }))
	})
}

func TestGoexitInAKernel(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t) {
			return
		}
		pool := engine.New(2)
		// Lend sends the workers back to C, so the loop after it has workers that have just entered
		// Go again.
		for _, afterLend := range []bool{false, true, false, true} {
			lend := func() {
				if afterLend && engine.Kind == pp.EngineNative {
					require.NoError(t, pool.Lend(func(unsafe.Pointer) {}))
				}
			}
			var finished atomic.Int32
			exitOn := func(exiting int) {
				lend()
				testenv.OnEveryThread(pool, func(thread int) {
					if thread == exiting {
						runtime.Goexit()
					}
					time.Sleep(time.Millisecond)
					finished.Add(1)
				})
			}
			require.False(t, testenv.Returns(func() { exitOn(0) }), "the caller's goroutine exits")
			require.EqualValues(t, 1, finished.Load(), "after the running tile")

			panicked := testenv.PanicErrorOf(t, func() { exitOn(1) })
			require.ErrorContains(t, errors.Unwrap(panicked), "Goexit")
			require.EqualValues(t, 2, finished.Load())
			lend()
			testenv.RequireWorks(t, pool)
		}
	})
}

func TestGoexitUnderDeepNestingCopiesNoStacks(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		const depth = 500
		var nest func(levels int)
		nest = func(levels int) {
			if levels == 0 {
				runtime.Goexit()
			}
			pool.Compute1D(2, func(i int) {
				if i == 0 { // the caller has the first tile
					nest(levels - 1)
				}
			})
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.False(t, testenv.Returns(func() { nest(depth) }))
		runtime.ReadMemStats(&after)
		assert.Less(t, (after.TotalAlloc-before.TotalAlloc)/depth, uint64(10_000), "bytes for each level; a stack's copy takes 30,000")
	})
}
