package integration

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestBadOptionsSayWhatToDo(t *testing.T) {
	create := func(int, func()) (any, error) { return nil, nil }
	for message, option := range map[string]pp.Option{
		"thread count is -1: use 1 to 4096, or 0":   pp.WithThreads(-1),
		"thread count is 4097: use 1 to 4096, or 0": pp.WithThreads(4097),
		"engine is Engine(7): use EngineAuto":       pp.WithEngine(7),
		"spin is -1s":                               pp.WithSpin(-time.Second),
		"Create but no Join":                        pp.WithThreadHooks(pp.ThreadHooks{Create: create}),
		"Join but no Create":                        pp.WithThreadHooks(pp.ThreadHooks{Join: func(any) {}}),
		"name must not hold a NUL":                  pp.WithThreadName("a\x00"),
		`affinity entry 2 ("x")`:                    pp.WithAffinityString("1;x"),
	} {
		pool, err := pp.New(nil, option)
		assert.Nil(t, pool)
		require.ErrorContains(t, err, message)
		assert.Regexp(t, "^pthreadpool: ", err.Error())
	}
}

func TestNilPool(t *testing.T) {
	for _, pool := range []*pp.Pool{nil, {}} {
		assert.Equal(t, 1, pool.Threads())
		assert.Equal(t, 1, pool.ActiveThreads())
		assert.Equal(t, pp.EngineGo, pool.Engine())
		require.ErrorIs(t, pool.Lend(func(unsafe.Pointer) {}), errors.ErrUnsupported)
		require.NoError(t, pool.Close())
	}
}

func TestLegacyLifeCycle(t *testing.T) {
	assert.Nil(t, pp.LegacyCreate(-1))
	assert.Equal(t, 1, pp.LegacyGetThreadsCount(nil))
	pp.LegacyDestroy(nil)
	for given, want := range map[int]int{0: runtime.GOMAXPROCS(0), 1: 1, 3: 3} {
		pool := pp.LegacyCreate(given)
		assert.Equal(t, want, pp.LegacyGetThreadsCount(pool))
		testenv.RequireWorks(t, pool)
		pp.LegacyDestroy(pool)
	}
}

func TestDefaultIsSharedAndRefusesClose(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	pool := pp.Default()
	assert.Same(t, pool, pp.Default())
	require.ErrorContains(t, pool.Close(), "cannot be closed")
	require.ErrorContains(t, pool.SetActiveThreads(1), "cannot be limited")
	pp.LegacyDestroy(pool)
	assert.Equal(t, runtime.GOMAXPROCS(0), pool.Threads())
	testenv.RequireWorks(t, pool)
}

func engineOf(t *testing.T, options ...pp.Option) (pp.Engine, error) {
	pool, err := pp.New(options...)
	require.NoError(t, pool.Close())
	return pool.Engine(), err
}

func TestEngineChoice(t *testing.T) {
	loadErr := cpthreadpool.Load()
	best := map[bool]pp.Engine{true: pp.EngineNative, false: pp.EngineGo}[loadErr == nil]
	for _, c := range []struct {
		variable     string
		option, want pp.Engine
		fails        bool
	}{
		{"", pp.EngineAuto, best, false},
		{"go", pp.EngineAuto, pp.EngineGo, false},
		{"native", pp.EngineAuto, best, loadErr != nil},
		{" Go\t", pp.EngineAuto, pp.EngineGo, false},
		{"NATIVE ", pp.EngineAuto, best, loadErr != nil},
		{" Auto", pp.EngineAuto, best, false},
		{" ", pp.EngineAuto, best, false},
		{"native", pp.EngineGo, pp.EngineGo, false},
		{"go", pp.EngineNative, best, loadErr != nil},
	} {
		t.Setenv("PTHREADPOOL_ENGINE", c.variable)
		got, err := engineOf(t, pp.WithEngine(c.option))
		assert.Equal(t, c.want, got, "%+v", c)
		if c.fails {
			require.ErrorIs(t, err, loadErr)
		} else {
			require.NoError(t, err)
		}
	}
	t.Setenv("PTHREADPOOL_ENGINE", "fast")
	_, err := engineOf(t)
	require.ErrorContains(t, err, `PTHREADPOOL_ENGINE is "fast": set it to native or go`)
}

func TestAWrongLibrarySettingIsNotIgnored(t *testing.T) {
	testenv.NeedCgo(t)
	if !testenv.Isolated(t, "PTHREADPOOL_LIBRARY=/no/such/library.so", "PTHREADPOOL_ENGINE=") {
		return
	}
	_, err := engineOf(t)
	require.ErrorContains(t, err, "PTHREADPOOL_LIBRARY=/no/such/library.so")
	_, err = engineOf(t, pp.WithEngine(pp.EngineGo))
	require.NoError(t, err)
	assert.Equal(t, pp.EngineGo, pp.Default().Engine())
}

func TestActiveThreadLimit(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(5)
		for _, limit := range []int{2, 5, 1, 4, 3} {
			require.NoError(t, pool.SetActiveThreads(limit))
			assert.Equal(t, limit, pool.ActiveThreads())
			assert.Equal(t, 5, pool.Threads())
			var seen atomic.Int32
			testenv.OnEveryThread(pool, func(thread int) { seen.Or(1 << thread) })
			assert.EqualValues(t, 1<<limit-1, seen.Load())
			require.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Untiled(200)}, func(tile pp.Tile) error {
				runtime.Gosched()
				assert.Less(t, tile.Thread, limit)
				return nil
			}))
		}
		require.ErrorContains(t, pool.SetActiveThreads(6), "is 6: use 1 to 5")
		require.ErrorContains(t, pool.SetActiveThreads(-1), "is -1")
		require.NoError(t, pool.SetActiveThreads(0))
		testenv.RequireWorks(t, pool)
	})
}

func TestStats(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		testenv.RequireWorks(t, pool)
		pool.Compute1D(1, func(int) {})
		pool.Compute1D(0, func(int) {})
		stats := pool.Stats()
		assert.EqualValues(t, 2, stats.Loops)
		assert.Equal(t, []uint64{2, 1}, stats.TilesByThread)
		assert.Zero(t, stats.Steals)

		first, last := make(chan struct{}), make(chan struct{})
		// The caller stays in tile 0 until tile 1 has run, so the worker has to steal tile 1.
		pool.Compute1D(4, func(i int) {
			switch i {
			case 0:
				close(first)
				<-last
			case 1:
				close(last)
			case 2:
				<-first // otherwise the worker could steal tile 0 too
			}
		})
		assert.Equal(t, []uint64{3, 4}, pool.Stats().TilesByThread)
		assert.EqualValues(t, 1, pool.Stats().Steals)
	})
}
