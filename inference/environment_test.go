package inference_test

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// threadCounter provides hooks that count the threads they create and join. Creating thread number
// failAt fails.
type threadCounter struct{ created, joined, failAt int }

func (c *threadCounter) hooks() pthreadpool.ThreadHooks {
	return pthreadpool.ThreadHooks{
		Create: func(_ int, run func()) (any, error) {
			if c.created+1 == c.failAt {
				return nil, io.EOF
			}
			c.created++
			thread := new(sync.WaitGroup)
			thread.Go(run)
			return thread, nil
		},
		Join: func(thread any) {
			thread.(*sync.WaitGroup).Wait()
			c.joined++
		},
	}
}

func TestPoolSizes(t *testing.T) {
	t.Setenv("PTHREADPOOL_ENGINE", "") // not every library takes hooks
	byDefault := runtime.GOMAXPROCS(0) - 1
	for _, c := range []struct {
		intraOp, interOp int
		mode             inference.Mode
		workers          int
	}{
		{0, 0, inference.Sequential, byDefault},
		{0, 0, inference.Parallel, 2 * byDefault},
		{1, 1, inference.Parallel, 0},
		{4, 3, inference.Sequential, 3},
		{4, 3, inference.Parallel, 5},
	} {
		var threads threadCounter
		session := newSession(t, inference.Options{
			IntraOpThreads: c.intraOp, InterOpThreads: c.interOp, Mode: c.mode, Hooks: threads.hooks(),
		}, graphOf(nothing, "a", "b"))
		require.NoError(t, session.Run(t.Context()))
		require.NoError(t, session.Close())
		assert.Equal(t, threadCounter{created: c.workers, joined: c.workers}, threads, "%+v", c)
	}
}

func TestBadOptionsLeaveNoThread(t *testing.T) {
	t.Setenv("PTHREADPOOL_ENGINE", "")
	threads := threadCounter{failAt: 4}
	for message, options := range map[string]inference.Options{
		"IntraOpThreads":        {IntraOpThreads: -1},
		"InterOpThreads":        {InterOpThreads: -1},
		"mode is 5":             {Mode: 5},
		"the inter-op pool":     {IntraOpThreads: 3, InterOpThreads: 3, Mode: inference.Parallel, Hooks: threads.hooks()},
		"have Join but no Crea": {Hooks: pthreadpool.ThreadHooks{Join: func(any) {}}},
	} {
		_, err := inference.NewSession(options, nil)
		require.ErrorContains(t, err, message)
	}
	assert.Equal(t, threadCounter{created: 3, joined: 3, failAt: 4}, threads)
}

func TestAHundredSessionsShareTheGlobalPools(t *testing.T) {
	if !testenv.Isolated(t, "PTHREADPOOL_ENGINE=") {
		return
	}
	var threads threadCounter
	env, err := inference.NewEnvironment(inference.Options{
		IntraOpThreads: 2, InterOpThreads: 3, Mode: inference.Parallel, Hooks: threads.hooks(),
	})
	require.NoError(t, err)
	var pools sync.Map
	var tiles atomic.Int32
	operators := graphOf(func(_ context.Context, _ string, pool *pthreadpool.Pool) error {
		pools.Store(pool, true)
		pool.Compute1D(10, func(int) { tiles.Add(1) })
		return nil
	}, "a", "b", "c a b")

	var sessions []*inference.Session
	for n := range 100 {
		session, err := env.NewSession(inference.Mode(n%2), operators)
		require.NoError(t, err)
		sessions = append(sessions, session)
	}
	var runs sync.WaitGroup
	for _, session := range sessions[1:] {
		runs.Go(func() { assert.NoError(t, session.Run(t.Context())) })
	}
	require.NoError(t, sessions[0].Close())
	runs.Wait()
	assert.EqualValues(t, 99*3*10, tiles.Load())
	assert.Equal(t, threadCounter{created: 3}, threads)
	assert.Less(t, runtime.NumGoroutine(), 50)
	distinct := 0
	for range pools.Range {
		distinct++
	}
	assert.Equal(t, 1, distinct)

	require.NoError(t, env.Close())
	assert.Equal(t, 3, threads.joined)
	require.ErrorContains(t, sessions[1].Run(t.Context()), "closed")
}

func TestAskingForGlobalPoolsWhereThereAreNone(t *testing.T) {
	sequential, err := inference.NewEnvironment(inference.Options{})
	require.NoError(t, err)
	_, err = sequential.NewSession(inference.Parallel, nil)
	require.ErrorContains(t, err, "no global inter-op pool")
	require.NoError(t, sequential.Close())
	for _, env := range []*inference.Environment{nil, {}, sequential} {
		_, err := env.NewSession(inference.Sequential, nil)
		require.ErrorContains(t, err, "no global pools")
	}
}

func TestABadThreadsVariableFailsOnlyAPoolThatNeedsIt(t *testing.T) {
	t.Setenv("PTHREADPOOL_THREADS", "many")
	for _, options := range []inference.Options{
		{IntraOpThreads: 2},
		{IntraOp: []pthreadpool.Option{pthreadpool.WithThreads(2)}},
		{IntraOpThreads: 2, InterOpThreads: 2, Mode: inference.Parallel},
	} {
		assert.Equal(t, 2, newSession(t, options, nil).IntraOp().Threads())
	}
	for _, options := range []inference.Options{{}, {IntraOpThreads: 2, Mode: inference.Parallel}} {
		_, err := inference.NewEnvironment(options)
		require.ErrorContains(t, err, `PTHREADPOOL_THREADS is "many"`)
	}
}
