package integration

import (
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// host plays a program that supplies a pool's threads through hooks. Its threads are goroutines
// that are locked to their threads. It records the calls of its hooks.
type host struct {
	created, joined []int
	running         atomic.Int32
	beforeCreate    func(worker int) error
	onThread        func(worker int)
}

type hostThread struct {
	worker int
	done   chan struct{}
}

func (h *host) option() pp.Option {
	return pp.WithThreadHooks(pp.ThreadHooks{
		Create: func(worker int, run func()) (any, error) {
			if h.beforeCreate != nil {
				if err := h.beforeCreate(worker); err != nil {
					return nil, err
				}
			}
			h.created = append(h.created, worker)
			thread := hostThread{worker, make(chan struct{})}
			h.running.Add(1)
			go func() {
				runtime.LockOSThread()
				if h.onThread != nil {
					h.onThread(worker)
				}
				run()
				h.running.Add(-1)
				close(thread.done)
			}()
			return thread, nil
		},
		Join: func(thread any) {
			<-thread.(hostThread).done
			h.joined = append(h.joined, thread.(hostThread).worker)
		},
	})
}

func TestHooksAreCalledOnceEachInOrder(t *testing.T) {
	engine := testenv.Engine{T: t, Kind: pp.EngineGo}
	for threads, workers := range map[int][]int{1: nil, 4: {1, 2, 3}} {
		var h host
		pool := engine.New(threads, h.option())
		assert.Equal(t, workers, h.created)
		assert.Equal(t, engine.Kind, pool.Engine())
		testenv.RequireWorks(t, pool)
		assert.Empty(t, h.joined)
		require.NoError(t, pool.Close())
		require.NoError(t, pool.Close())
		assert.Equal(t, workers, h.joined)
	}
}

func TestHooksChooseTheGoEngine(t *testing.T) {
	testenv.NeedNative(t)
	t.Setenv("PTHREADPOOL_ENGINE", "")
	var h host
	_, err := engineOf(t, pp.WithThreads(2), h.option(), pp.WithEngine(pp.EngineNative))
	require.ErrorContains(t, err, "cannot take thread hooks")
	assert.Empty(t, h.created)
	engine, err := engineOf(t, pp.WithThreads(2), h.option())
	require.NoError(t, err)
	assert.Equal(t, pp.EngineGo, engine)
	assert.Equal(t, []int{1}, h.joined)
}

func TestAFailedCreateJoinsTheEarlierThreads(t *testing.T) {
	engine := testenv.Engine{T: t, Kind: pp.EngineGo}
	for _, fail := range []func() error{
		func() error { return io.EOF },
		func() error { panic(io.EOF) },
		func() error { runtime.Goexit(); return nil },
	} {
		h := host{beforeCreate: func(worker int) error {
			if worker == 3 {
				return fail()
			}
			return nil
		}}
		var err error
		if testenv.Returns(func() { _, err = pp.New(pp.WithThreads(5), pp.WithEngine(engine.Kind), h.option()) }) {
			require.ErrorIs(t, err, io.EOF)
			require.ErrorContains(t, err, "Create hook failed for worker 3")
		}
		assert.Equal(t, []int{1, 2}, h.joined)
		assert.Zero(t, h.running.Load())
	}
}

func TestACreateThatRunsTheWorkerItselfIsAnError(t *testing.T) {
	_, err := pp.New(pp.WithThreads(2), pp.WithEngine(pp.EngineGo), pp.WithThreadHooks(pp.ThreadHooks{
		Create: func(_ int, run func()) (any, error) { run(); return nil, nil },
		Join:   func(any) {},
	}))
	require.ErrorContains(t, err, "must start a thread")
}

func TestAPanicInJoinIsReportedAndTheRestAreJoined(t *testing.T) {
	joins := 0
	pool, err := pp.New(pp.WithThreads(3), pp.WithEngine(pp.EngineGo), pp.WithThreadHooks(pp.ThreadHooks{
		Create: func(_ int, run func()) (any, error) { go run(); return nil, nil },
		Join:   func(any) { joins++; panic(io.EOF) },
	}))
	require.NoError(t, err)
	require.ErrorIs(t, pool.Close(), io.EOF)
	assert.Equal(t, 2, joins)
}

func TestGoexitInAKernelSparesTheHostsThread(t *testing.T) {
	engine := testenv.Engine{T: t, Kind: pp.EngineGo}
	var h host
	pool := engine.New(2, h.option())
	require.Error(t, testenv.PanicOf(func() {
		testenv.OnEveryThread(pool, func(thread int) {
			if thread == 1 {
				runtime.Goexit()
			}
		})
	}))
	testenv.RequireWorks(t, pool)
	require.NoError(t, pool.Close())
	assert.Zero(t, h.running.Load(), "run returned")
}
