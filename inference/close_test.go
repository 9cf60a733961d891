package inference_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// watchedEnvironment starts an environment, and counts its intra-op workers that have ended.
func watchedEnvironment(t *testing.T, options inference.Options) (env *inference.Environment, exits *atomic.Int32) {
	exits = new(atomic.Int32)
	options.IntraOp = append(options.IntraOp, pthreadpool.WithThreadCallbacks(nil, func(int) { exits.Add(1) }))
	env, err := inference.NewEnvironment(options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, env.Close()) })
	return env, exits
}

func sessionOn(t *testing.T, env *inference.Environment, mode inference.Mode, operators []inference.Operator) *inference.Session {
	session, err := env.NewSession(mode, operators)
	require.NoError(t, err)
	return session
}

// lend calls use inside a Lend or, on the Go engine, just calls it.
func lend(pool *pthreadpool.Pool, use func()) error {
	if pool.Engine() == pthreadpool.EngineGo {
		use()
		return nil
	}
	return pool.Lend(func(unsafe.Pointer) { use() })
}

func TestCloseWaitsForRunsWhichKeepTheirPools(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		env, exits := watchedEnvironment(t, options)
		subgraph := sessionOn(t, env, options.Mode, graphOf(nothing, "x", "y"))
		started, closing := make(chan struct{}), make(chan struct{})
		var finished atomic.Bool
		session := sessionOn(t, env, options.Mode, graphOf(func(ctx context.Context, name string, pool *pthreadpool.Pool) error {
			if name == "first" {
				close(started)
				<-closing
				testenv.OnEveryThread(pool, func(int) {})
			}
			defer finished.Store(name == "last")
			return errors.Join(lend(pool, func() {}), subgraph.Run(ctx))
		}, "first", "a first", "b first", "last a b"))

		var callers sync.WaitGroup
		callers.Go(func() { assert.NoError(t, session.Run(t.Context())) })
		<-started
		for range 2 {
			callers.Go(func() {
				err := env.Close()
				assert.True(t, finished.Load())
				assert.EqualValues(t, 1, exits.Load())
				assert.NoError(t, err)
			})
		}
		testenv.Await(t, "later runs fail", func() bool { return subgraph.Run(t.Context()) != nil })
		close(closing)
		callers.Wait()
	})
}

func TestCloseFinishesLaterWhereItWouldWaitForItself(t *testing.T) {
	onEveryThread := func(pool *pthreadpool.Pool, work func()) { testenv.OnEveryThread(pool, func(int) { work() }) }
	for name, inside := range map[string]func(pool *pthreadpool.Pool, work func()){
		"kernel":        onEveryThread,
		"serial kernel": func(pool *pthreadpool.Pool, work func()) { pool.Do(work) },
		"Lend":          func(pool *pthreadpool.Pool, work func()) { assert.NoError(t, lend(pool, work)) },
		"another pool's kernel within": func(pool *pthreadpool.Pool, work func()) {
			pool.Do(func() { onEveryThread(pthreadpool.Default(), work) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, options inference.Options) {
				for _, inRun := range []bool{true, false} {
					env, exits := watchedEnvironment(t, options)
					closeInside := func() { inside(env.IntraOp(), func() { assert.NoError(t, env.Close()) }) }
					session := sessionOn(t, env, options.Mode, graphOf(func(_ context.Context, name string, pool *pthreadpool.Pool) error {
						if name == "first" {
							closeInside()
						}
						return lend(pool, func() { assert.Zero(t, exits.Load()) })
					}, "first", "last first"))
					if inRun {
						require.NoError(t, session.Run(t.Context()))
					} else {
						closeInside()
					}
					require.ErrorContains(t, session.Run(t.Context()), "closed")
					testenv.Await(t, "the worker ends", func() bool { return exits.Load() == 1 })
				}
			})
		})
	}
}

func TestCloseInsideAnUnrelatedKernelIsNotPutOff(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		env, exits := watchedEnvironment(t, options)
		pthreadpool.Default().Do(func() {
			require.NoError(t, env.Close())
			assert.EqualValues(t, 1, exits.Load())
		})
	})
}

func TestOperatorsOfTwoSessionsMayCloseEachOther(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		var sessions [2]*inference.Session
		both := testenv.NewOverlap(2)
		for n := range sessions {
			sessions[n] = newSession(t, options, graphOf(func(context.Context, string, *pthreadpool.Pool) error {
				both.Tile()
				return sessions[1-n].Close()
			}, "close"))
		}
		var runs sync.WaitGroup
		for _, session := range sessions {
			runs.Go(func() { assert.NoError(t, session.Run(t.Context())) })
		}
		runs.Wait()
	})
}

func TestARunThatRacesWithCloseIsWholeOrNeverStarts(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		for range 10 {
			var operators, whole atomic.Int32
			session := newSession(t, options, graphOf(func(_ context.Context, _ string, pool *pthreadpool.Pool) error {
				return lend(pool, func() { operators.Add(1); runtime.Gosched() })
			}, "a", "b", "c a b"))
			var runs sync.WaitGroup
			for range 4 {
				runs.Go(func() {
					err := session.Run(t.Context())
					for ; err == nil; err = session.Run(t.Context()) {
						whole.Add(1)
					}
					assert.ErrorContains(t, err, "the session or its environment is closed")
				})
			}
			testenv.Await(t, "runs are under way", func() bool { return whole.Load() > 0 })
			require.NoError(t, session.Close())
			atClose := operators.Load()
			runs.Wait()
			assert.Equal(t, 3*whole.Load(), atClose)
		}
	})
}

func TestEveryCloseReportsAFailedHook(t *testing.T) {
	t.Setenv("PTHREADPOOL_ENGINE", "")
	var env *inference.Environment
	hooks := new(threadCounter).hooks()
	join := hooks.Join
	hooks.Join = func(thread any) {
		join(thread)
		require.NoError(t, env.Close())
		panic("join")
	}
	env, err := inference.NewEnvironment(inference.Options{IntraOpThreads: 2, InterOpThreads: 2, Mode: inference.Parallel, Hooks: hooks})
	require.NoError(t, err)
	for range 2 {
		require.ErrorContains(t, env.Close(), "the Join hook failed")
	}
}

func TestDroppedSessionsAreCollectedAndKeptOnesAreNot(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		if !testenv.Isolated(t) {
			return
		}
		env, err := inference.NewEnvironment(threeAtOnce)
		require.NoError(t, err)
		kept := sessionOn(t, env, inference.Parallel, together(nothing))
		require.NoError(t, kept.Run(t.Context()))
		testenv.RequireWorks(t, kept.IntraOp())

		before := runtime.NumGoroutine()
		for range 20 {
			session, err := inference.NewSession(options, graphOf(nothing, "a", "b", "c"))
			require.NoError(t, err)
			require.NoError(t, session.Run(t.Context()))
		}
		testenv.Await(t, "their goroutines end", func() bool { runtime.GC(); return runtime.NumGoroutine() <= before })
		require.NoError(t, kept.Run(t.Context()), "which needs the inter-op workers")
	})
}

func TestAnOperatorOnAWorkerDoesNotWaitForWhatItsRunIsInside(t *testing.T) {
	options := inference.Options{IntraOpThreads: 2, InterOpThreads: 2, Mode: inference.Parallel}
	outer, exits := watchedEnvironment(t, options)
	var legacy pthreadpool.Pool
	var tiles atomic.Int32
	both := testenv.NewOverlap(2)
	inner := newSession(t, options, graphOf(func(context.Context, string, *pthreadpool.Pool) error {
		both.Tile()
		pthreadpool.LegacyCompute1D(&legacy, func(any, int) { tiles.Add(1) }, nil, 1)
		return outer.Close()
	}, "a", "b"))
	require.NoError(t, sessionOn(t, outer, inference.Sequential, graphOf(func(ctx context.Context, _ string, _ *pthreadpool.Pool) (err error) {
		pthreadpool.LegacyCompute1D(&legacy, func(any, int) { err = inner.Run(ctx) }, nil, 1)
		return err
	}, "subgraph")).Run(t.Context()))
	assert.EqualValues(t, 2, tiles.Load())
	testenv.Await(t, "the outer environment has closed", func() bool { return exits.Load() == 1 })
}

// This runs in a synctest bubble, so that its waits of many seconds take no real time.
func TestCloseGivesUpOnARunThatStandsStillAndFinishesLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, exits := watchedEnvironment(t, inference.Options{IntraOpThreads: 2})
		sleep := func(context.Context, *pthreadpool.Pool) error {
			time.Sleep(1500 * time.Millisecond)
			return nil
		}
		session, err := env.NewSession(inference.Sequential, []inference.Operator{
			{Name: "first", Run: sleep}, {Name: "second", Run: sleep},
			{Name: "long loop", Run: func(_ context.Context, pool *pthreadpool.Pool) error {
				pool.Do(func() { time.Sleep(time.Minute) })
				return nil
			}},
			{Name: "waiting", Run: func(ctx context.Context, _ *pthreadpool.Pool) error {
				<-ctx.Done()
				return ctx.Err()
			}},
		})
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { assert.ErrorIs(t, session.Run(ctx), context.Canceled) }()
		synctest.Wait()

		start := time.Now()
		require.ErrorContains(t, env.Close(), "no operator has begun or ended")
		assert.InDelta(t, 65, time.Since(start).Seconds(), 0.3, "2 s after the last operator began")
		assert.Zero(t, exits.Load())
		cancel()
		synctest.Wait()
		assert.EqualValues(t, 1, exits.Load())
		assert.NoError(t, env.Close())
	})
}
