//go:build linux && cgo && !pthreadpool_link

package dropin_test

import (
	"math"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/dropin"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/dropin/internal/caller"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
	"github.com/pthreadpool/pthreadpool/profile"
)

// requireParallel hangs unless two threads of the pool run a loop.
func requireParallel(t *testing.T, pool uintptr) {
	overlap := testenv.NewOverlap(2)
	ours.Loop("pthreadpool_parallelize_1d", pool, func(caller.Words) { overlap.Tile() }, 2)
	require.Equal(t, 2, overlap.Most())
}

func TestRealPoolsWorkBesideHandles(t *testing.T) {
	library, _ := realLibrary(t)
	if !testenv.Isolated(t) {
		return
	}
	made := ours.Call("pthreadpool_create", 2)
	assert.EqualValues(t, 2, library.Call("pthreadpool_get_threads_count", made), "the real library made it")
	requireParallel(t, made)
	ours.Call("pthreadpool_destroy", made)

	pool := testenv.Native(t).New(2)
	require.NoError(t, pool.Lend(func(lent unsafe.Pointer) { requireParallel(t, uintptr(lent)) }))
	assert.Zero(t, pool.Stats().Loops, "the real library ran it")
	requireParallel(t, handleOf(pool))

	c, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	defer c.Destroy()
	wrapped, err := pp.Wrap(c.Handle())
	require.NoError(t, err)
	requireParallel(t, handleOf(wrapped))
	requireParallel(t, uintptr(c.Handle()))
	require.NoError(t, wrapped.Close())
}

func TestCreateMakesAGoPoolIfThereIsNoLibrary(t *testing.T) {
	if !testenv.Isolated(t, "PTHREADPOOL_LIBRARY=/nonexistent", "PTHREADPOOL_ENGINE=") {
		return
	}
	before := runtime.NumGoroutine()
	pool := ours.Call("pthreadpool_create_v2", 0, 0, 3)
	assert.EqualValues(t, 3, ours.Call("pthreadpool_get_threads_count", pool))
	requireParallel(t, pool)
	ours.Call("pthreadpool_destroy", pool)
	testenv.Await(t, "the workers have ended", func() bool { return runtime.NumGoroutine() <= before })
}

func TestCCannotChangeOrDestroyAGoPool(t *testing.T) {
	pool := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2)
	for _, handle := range []uintptr{0, handleOf(pool)} {
		ours.Call("pthreadpool_release_executor_threads", handle)
		assert.Zero(t, uint8(ours.Call("pthreadpool_update_executor", handle, 0, 0)))
		ours.Call("pthreadpool_destroy", handle)
	}
	requireParallel(t, handleOf(pool))
}

func TestCheck(t *testing.T) {
	require.NoError(t, dropin.Check(func(handle unsafe.Pointer) { count(uintptr(handle), 1) }))
	require.ErrorContains(t, dropin.Check(func(unsafe.Pointer) {}), "use ran none")
	require.ErrorContains(t, dropin.Check(nil), "use is nil")
}

func TestProfileNamesTheKernel(t *testing.T) {
	pool := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2)
	recording := profile.Start(pool)
	ours.Loop("pthreadpool_parallelize_6d_tile_2d", handleOf(pool), func(caller.Words) {}, 2, 3, 4, 5, 6, 7, 2, 3)
	report := recording.Stop().String()
	assert.Contains(t, report, "callerKernel")
	assert.Contains(t, report, "6D")
}

type failureRecorder struct {
	testing.TB
	failed bool
}

func (r *failureRecorder) Errorf(string, ...any) { r.failed = true }
func (r *failureRecorder) Fatalf(string, ...any) { r.failed = true; runtime.Goexit() }

func TestPooltestChecksTheLoops(t *testing.T) {
	fails := func(value func(i, start uintptr) float64) bool {
		recorder := &failureRecorder{TB: t}
		testenv.Returns(func() {
			pooltest.Check(recorder, func(pool *pp.Pool) []float64 {
				out := make([]float64, 1000)
				ours.Loop("pthreadpool_parallelize_1d_tile_1d_dynamic", handleOf(pool), func(words caller.Words) {
					for i := words[0]; i < words[0]+words[1]; i++ {
						out[i] = value(i, words[0])
					}
				}, 1000, 10)
				return out
			})
		})
		return recorder.failed
	}
	assert.False(t, fails(func(i, _ uintptr) float64 { return math.Sqrt(float64(i)) }))
	assert.True(t, fails(func(i, start uintptr) float64 { return float64(i - start) }), "it depends on the cuts")
}

func TestAPoolOfACopyThatOnlyDlopenHasOpenedIsForwarded(t *testing.T) {
	path := os.Getenv("PTHREADPOOL_LIBRARY")
	if path == "" {
		t.Skip("this needs the library's path before the library is loaded")
	}
	if !testenv.Isolated(t) {
		return
	}
	pool := caller.Open(path).Call("pthreadpool_create", 2)
	assert.EqualValues(t, 2, ours.Call("pthreadpool_get_threads_count", pool))
	requireParallel(t, pool)
	ours.Call("pthreadpool_destroy", pool)
}
