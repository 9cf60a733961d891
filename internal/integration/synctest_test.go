package integration

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// A bubble is the isolated group of goroutines, with a fake clock, in which synctest.Test runs a
// function. Each test here has a process of its own, because the runtime ends a process that
// misuses a bubble.

// useInBubble runs each kind of loop with a kernel that works only inside the bubble, since it uses
// the bubble's clock and one of its channels.
func useInBubble(t *testing.T, pool *pp.Pool) {
	const tiles = 50
	ran := make(chan struct{}, tiles)
	kernel := func(int) {
		time.Sleep(time.Hour)
		ran <- struct{}{}
	}
	loops := []func(){
		func() { pool.Compute1D(tiles, kernel) },
		func() { pool.Section(func() { pool.WithContext(t.Context()).Compute1D(tiles, kernel) }) },
		func() { pool.Range(tiles, func(start, end int) { pool.Compute1D(end-start, kernel) }) },
		func() { pp.LegacyCompute1D(pool, func(_ any, i int) { kernel(i) }, nil, tiles) },
	}
	if pool.Engine() == pp.EngineNative {
		loops = append(loops, func() {
			require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
				require.NoError(t, cpthreadpool.FromHandle(handle).Compute1D(tiles, kernel))
			}))
		})
	}
	for _, loop := range loops {
		start := time.Now()
		loop()
		require.Len(t, ran, tiles)
		assert.Equal(t, tiles*time.Hour, time.Since(start))
		for range tiles {
			<-ran
		}
		synctest.Wait()
	}
	stats := pool.Stats()
	assert.GreaterOrEqual(t, min(stats.Asleep, stats.Busy), time.Duration(0))
	assert.Less(t, stats.Asleep+stats.Busy+stats.Spinning, time.Hour, "these are real times")
}

func TestAPoolMadeAndClosedInABubbleLeavesNothing(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		var starts, exits atomic.Int32
		callbacks := pp.WithThreadCallbacks(func(int) { starts.Add(1) }, func(int) { exits.Add(1) })
		options := []pp.Option{nil, callbacks}
		if engine.Kind == pp.EngineGo {
			options = append(options, new(host).option())
		}
		for _, option := range options {
			synctest.Test(t, func(t *testing.T) {
				pool := testenv.Engine{T: t, Kind: engine.Kind}.New(3, option)
				assert.Equal(t, engine.Kind, pool.Engine())
				assert.Equal(t, 3, pool.Threads())
				useInBubble(t, pool)
			})
		}
		assert.EqualValues(t, 2, starts.Load())
		assert.EqualValues(t, 2, exits.Load())
		assert.Zero(t, testenv.ValuesHeldForC())
		goleak.VerifyNone(t)
	})
}

func TestDefaultFirstCalledInABubbleHasWorkersAfterIt(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		t.Setenv("PTHREADPOOL_ENGINE", engine.Kind.String())
		for range 2 {
			synctest.Test(t, func(t *testing.T) { useInBubble(t, pp.Default()) })
			assert.Equal(t, engine.Kind, pp.Default().Engine())
			assert.Equal(t, 3, pp.Default().Threads())
			testenv.RequireWorks(t, pp.Default())
		}
	}, "PTHREADPOOL_THREADS=3")
}

func TestAPoolDroppedOrClosedByItsKernelInABubbleEnds(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		synctest.Test(t, func(t *testing.T) {
			for _, closes := range []bool{false, true} {
				pool, err := pp.New(pp.WithThreads(3), pp.WithEngine(engine.Kind))
				require.NoError(t, err)
				if closes {
					pool.Compute1D(2, func(int) { require.NoError(t, pool.Close()) })
				}
				if closes && engine.Kind == pp.EngineNative {
					pool = testenv.Native(t).New(3)
					require.NoError(t, pool.Lend(func(unsafe.Pointer) { require.NoError(t, pool.Close()) }))
				}
			}
		})
		testenv.Await(t, "the pools have ended", func() bool {
			runtime.GC()
			return goleak.Find() == nil && testenv.ValuesHeldForC() == 0
		})
	})
}

func TestABubblesContextStopsALoopOfAPoolFromOutside(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		outer, cancelOuter := context.WithCancel(context.Background())
		dims := []pp.Dim{pp.Untiled(1000)}
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
			defer cancel()
			var tiles atomic.Int32
			require.ErrorIs(t, pool.For(ctx, dims, func(pp.Tile) error {
				tiles.Add(1)
				time.Sleep(time.Second)
				return nil
			}), context.DeadlineExceeded)
			assert.EqualValues(t, 3, tiles.Load())

			ctx, cancel = context.WithCancel(t.Context())
			require.ErrorIs(t, pool.For(ctx, dims, func(pp.Tile) error { cancel(); return nil }), context.Canceled)

			require.NoError(t, pool.For(outer, dims, func(pp.Tile) error { return nil }))
		})
		cancelOuter() // crashes if the loop made this context's channel inside the bubble
		testenv.RequireWorks(t, pool)
		synctest.Test(t, func(t *testing.T) { require.NoError(t, pool.Close()) })
	})
}

func TestABubblesClockRunsWhileLegacyCallsWaitForTheirTurn(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		sleep := func(length time.Duration, _ int) { time.Sleep(length) }
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var callers sync.WaitGroup
			for range 3 {
				callers.Go(func() { pp.LegacyCompute1D(pool, sleep, time.Hour, 2) })
			}
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			pp.LegacyCompute1D(pool.WithContext(ctx), sleep, time.Hour, 2)
			assert.Equal(t, time.Minute, time.Since(start))
			callers.Wait()
			assert.Equal(t, 6*time.Hour, time.Since(start))

			pp.LegacyCompute1D(pool, func(any, int) { pp.LegacyCompute1D(pool, sleep, time.Hour, 1) }, nil, 1)
			assert.Equal(t, 7*time.Hour, time.Since(start))
		})
	})
}

func TestBubblesShareAPoolWithEachOtherAndWithTheOutside(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		const users, goroutines, rounds = 3, 2, 30
		var turns int // has no lock, so it is safe only if the Legacy loops take turns
		var tiles atomic.Int64
		use := func() {
			var group sync.WaitGroup
			for range goroutines {
				group.Go(func() {
					for range rounds {
						pp.LegacyCompute1D(pool, func(any, int) {
							before := turns
							time.Sleep(time.Microsecond)
							turns = before + 1
						}, nil, 1)
						pool.Compute1D(100, func(int) { tiles.Add(1) })
						if engine.Kind == pp.EngineNative {
							assert.NoError(t, pool.Lend(func(unsafe.Pointer) { runtime.Gosched() }))
						}
					}
				})
			}
			group.Wait()
		}
		var all sync.WaitGroup
		for range users - 1 {
			all.Go(func() { t.Run("bubble", func(t *testing.T) { synctest.Test(t, func(*testing.T) { use() }) }) })
		}
		use()
		all.Wait()
		assert.Equal(t, users*goroutines*rounds, turns)
		assert.EqualValues(t, users*goroutines*rounds*100, tiles.Load())
		testenv.RequireWorks(t, pool)
	})
}

func TestWrapInABubble(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t) {
		return
	}
	var owner *cpthreadpool.Pool
	var pool *pp.Pool
	synctest.Test(t, func(t *testing.T) {
		var err error
		owner, err = cpthreadpool.Create(3)
		require.NoError(t, err)
		pool, err = pp.Wrap(owner.Handle())
		require.NoError(t, err)
		useInBubble(t, pool)
	})
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Close())
	owner.Destroy()
}

func TestAHookKeepsItsRulesInABubble(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	synctest.Test(t, func(t *testing.T) {
		exiting := host{beforeCreate: func(int) error { runtime.Goexit(); return nil }}
		assert.False(t, testenv.Returns(func() { _, _ = pp.New(pp.WithThreads(2), exiting.option()) }))

		// The exit callback runs a Legacy loop on the outer pool, while a kernel of that pool has
		// the turn and waits for the callback in Close. So the callback's loop must not wait for a
		// turn.
		outer := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2)
		var ran atomic.Int64
		pp.LegacyCompute1D(outer, func(any, int) {
			exit := func(int) { pp.LegacyCompute1D(outer, count, &ran, 1) }
			inner := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2, pp.WithThreadCallbacks(nil, exit))
			require.NoError(t, inner.Close())
		}, nil, 1)
		assert.EqualValues(t, 1, ran.Load())
	})
}
