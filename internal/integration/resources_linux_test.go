package integration

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/race"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestPoolsLeaveNothingBehind(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		// The runtime never ends an idle thread. Once it has enough spare threads it makes no more,
		// so any rise in the count of threads comes from the pools.
		testenv.OnManyThreads(40, func() {})
		runtime.GC() // waits for any thread that the runtime has asked for, but not yet made
		goroutines, threads := runtime.NumGoroutine(), len(testenv.Threads(t))
		awaitBaseline := func() {
			defer func() {
				if t.Failed() {
					t.Logf("goroutines: %d, at first %d; threads: %d, at first %d; Go values that C can reach: %d\n%s",
						runtime.NumGoroutine(), goroutines, len(testenv.Threads(t)), threads, testenv.ValuesHeldForC(), testenv.Stacks())
				}
			}()
			testenv.Await(t, "all is as it was", func() bool {
				runtime.GC()
				return runtime.NumGoroutine() <= goroutines && len(testenv.Threads(t)) <= threads && testenv.ValuesHeldForC() == 0
			})
		}
		start := func(round int) *pp.Pool {
			options := []pp.Option{pp.WithThreads(2 + round%13/11), pp.WithEngine(engine.Kind), nil}
			if round%10 == 0 {
				options[2] = pp.WithThreadName("short-lived")
			} else if round%10 == 1 && engine.Kind == pp.EngineGo {
				options[2] = new(host).option()
			}
			pool, err := pp.New(options...)
			require.NoError(t, err)
			if round%2 == 0 {
				testenv.RequireWorks(t, pool)
			}
			return pool
		}
		for round := range 2000 {
			pool := start(round)
			if round%7 == 0 {
				_ = pool.Lend(func(unsafe.Pointer) {})
			}
			pool.Compute1D(10, func(int) {})
			require.NoError(t, pool.Close())
		}
		awaitBaseline()
		for round := range 12 {
			start(round) // never closed, so the garbage collector must clean it up
		}
		awaitBaseline()
	}, "GOMAXPROCS=2")
}

// withFewThreads calls work while the system refuses all but a few more threads.
func withFewThreads(t *testing.T, work func()) {
	// The runtime crashes if the system refuses it a thread, so give it spare threads first.
	testenv.OnManyThreads(10, func() {})
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var pages uint64
	_, err = fmt.Sscan(string(statm), &pages)
	require.NoError(t, err)
	// The limit is on address space, because a limit on processes does not apply to root.
	var saved unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_AS, &saved))
	limited := unix.Rlimit{Cur: pages*uint64(os.Getpagesize()) + 200<<20, Max: saved.Max}
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &limited))
	work()
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &saved))
}

func TestNewFailsWhenTheSystemRefusesThreads(t *testing.T) {
	testenv.NeedNative(t)
	testenv.NeedHost(t, "a limit on address space is ignored")
	if !testenv.Isolated(t) {
		return
	}
	var err error
	withFewThreads(t, func() { _, err = pp.New(pp.WithThreads(4096), pp.WithEngine(pp.EngineNative)) })
	require.ErrorIs(t, err, unix.EAGAIN)
	require.ErrorContains(t, err, "refused 4095 more threads")
	testenv.RequireWorks(t, testenv.Native(t).New(2))
}

func TestMoreThanFourBillionTiles(t *testing.T) {
	const tiles = min(1<<32+12345, math.MaxInt)
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		testenv.RequireWorks(t, pool)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)

		// If the tiles fit together with no gap or overlap, the sum of end² - start² over all tiles
		// is total².
		var covered, squares atomic.Uint64
		require.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Dynamic(tiles, 1)}, func(tile pp.Tile) error {
			start, end := uint64(tile.Start[0]), uint64(tile.Start[0]+tile.Size[0])
			covered.Add(end - start)
			squares.Add(end*end - start*start)
			return nil
		}))
		total := uint64(tiles)
		assert.Equal(t, total, covered.Load())
		assert.Equal(t, total*total, squares.Load())

		// Calling the kernel for every tile takes seconds, or minutes with the race detector.
		if !testing.Short() && !race.Enabled {
			const every = 1 << 16
			var sampled atomic.Uint64
			pool.Compute1D(tiles, func(i int) {
				if i%every == 0 {
					sampled.Add(uint64(i / every))
				}
			})
			assert.Equal(t, total/every*(total/every+1)/2, sampled.Load())
			stats := pool.Stats().TilesByThread
			assert.Equal(t, 3+2*total, stats[0]+stats[1]+stats[2])
		}
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	})
}
