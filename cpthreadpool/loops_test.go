package cpthreadpool_test

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/keys"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func eachPool(t *testing.T, test func(t *testing.T, pool *cpthreadpool.Pool)) {
	testenv.NeedNative(t)
	t.Run("nil", func(t *testing.T) { test(t, nil) })
	pool, err := cpthreadpool.Create(2)
	require.NoError(t, err)
	t.Run("2", func(t *testing.T) { test(t, pool) })
	assert.Equal(t, 2, pool.ThreadsCount())
	pool.Destroy()
	pool.Destroy()
	assert.Equal(t, 1, pool.ThreadsCount())
	assert.Zero(t, keys.InUse())
}

func TestGoKernelsGetTheirTiles(t *testing.T) {
	eachPool(t, func(t *testing.T, p *cpthreadpool.Pool) {
		var mu sync.Mutex
		var calls []string
		log := func(arguments ...int) {
			mu.Lock()
			defer mu.Unlock()
			calls = append(calls, fmt.Sprint(arguments))
		}
		expect := func(err error, want ...string) {
			t.Helper()
			require.NoError(t, err)
			assert.ElementsMatch(t, want, calls)
			calls = nil
		}
		expect(p.Parallelize1D(2, func(i int) { log(i) }, cpthreadpool.YieldWorkers), "[0]", "[1]")
		expect(p.Compute1D(3, func(i int) { log(i) }), "[0]", "[1]", "[2]")
		expect(p.Compute2D(1, 2, func(i, j int) { log(i, j) }), "[0 0]", "[0 1]")
		expect(p.Compute1DTiled(5, 3, func(i, a int) { log(i, a) }), "[0 3]", "[3 2]")
		expect(p.Compute2DTiled(2, 7, 9, 4, func(i, j, a, b int) { log(i, j, a, b) }), "[0 0 2 4]", "[0 4 2 3]")
		expect(p.Compute3DTiled(2, 9, 3, 7, 5, 8, func(i, j, k, a, b, c int) { log(i, j, k, a, b, c) }),
			"[0 0 0 2 5 3]", "[0 5 0 2 4 3]")
		expect(p.Compute4DTiled(1, 2, 3, 9, 6, 7, 8, 5, func(i, j, k, l, a, b, c, d int) { log(i, j, k, l, a, b, c, d) }),
			"[0 0 0 0 1 2 3 5]", "[0 0 0 5 1 2 3 4]")
	})
}

// Each of these calls would crash or hang the library.
func TestShapesAreCheckedBeforeCSeesThem(t *testing.T) {
	eachPool(t, func(t *testing.T, p *cpthreadpool.Pool) {
		never := func(int, int) { t.Error("a tile ran") }
		require.NoError(t, p.Compute3DTiled(4, 0, 4, 1, 1, 1, func(int, int, int, int, int, int) { never(0, 0) }))
		require.NoError(t, p.Compute1DTiled(0, 0, never))
		require.ErrorContains(t, p.Compute1DTiled(4, 0, never), "tileI is 0")
		require.ErrorContains(t, p.Compute2D(4, -1, never), "rangeJ is -1")
		require.ErrorContains(t, p.Compute2D(math.MaxInt, 3, never), "overflow")
		require.ErrorContains(t, p.Compute1D(4, nil), "kernel is nil")
		require.ErrorContains(t, p.Parallelize1DC(4, cpthreadpool.CKernel{}, 0), "kernel is nil")
	})
}

func TestAPanicIsRaisedAgainOnceCHasReturned(t *testing.T) {
	eachPool(t, func(t *testing.T, p *cpthreadpool.Pool) {
		var arrived sync.WaitGroup
		arrived.Add(p.ThreadsCount())
		var started atomic.Int32
		var panicked *cpthreadpool.PanicError
		require.ErrorAs(t, testenv.PanicOf(func() {
			_ = p.Compute1D(100, func(int) {
				started.Add(1)
				arrived.Done()
				arrived.Wait()
				panic(io.EOF)
			})
		}), &panicked)
		assert.Equal(t, io.EOF, panicked.Value)
		assert.EqualValues(t, p.ThreadsCount(), started.Load(), "no further tile starts")
		require.NoError(t, p.Compute1D(100, func(int) {}), "C's mutex is free")
	})
}

func TestCreateChecksItsCount(t *testing.T) {
	_, err := cpthreadpool.Create(-1)
	require.ErrorContains(t, err, "use 1 to 4096")
	testenv.NeedNative(t)
	pool, err := cpthreadpool.Create(0)
	require.NoError(t, err)
	defer pool.Destroy()
	assert.Equal(t, runtime.GOMAXPROCS(0), pool.ThreadsCount())
}
