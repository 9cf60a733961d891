package pthreadpool_test

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func add[T int | float32 | string](a, b T) T { return a + b }

func TestReduceGivesTheDocumentedBitsOnAnyPool(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 2500)
	var leftToRight float32
	for i := range values {
		values[i] = float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(8))))
		leftToRight += values[i]
	}
	// Reduce divides 2500 tiles into 1024 groups: 452 groups of 3 tiles, and then 572 groups of 2.
	var want float32
	for rest := values; len(rest) > 0; {
		if len(rest) > 572*2 {
			want, rest = want+(rest[0]+rest[1]+rest[2]), rest[3:]
		} else {
			want, rest = want+(rest[0]+rest[1]), rest[2:]
		}
	}
	require.NotEqual(t, want, leftToRight, "the order must matter")
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for range 20 {
			got := pp.Reduce(pool, len(values), 1, 0, func(i, _ int) float32 { return values[i] }, add)
			require.Equal(t, math.Float32bits(want), math.Float32bits(got))
		}
	})
}

func TestReduceKeepsTheOrderOfItsOperands(t *testing.T) {
	describe := func(i, size int) string { return " " + strconv.Itoa(i) + "+" + strconv.Itoa(size) }
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, n := range []int{0, 1, 10, 3071, 3073, 7000} {
			want := "start"
			for i := 0; i < n; i += 3 {
				want += describe(i, min(3, n-i))
			}
			require.Equal(t, want, pp.Reduce(pool, n, 3, "start", describe, add))
		}
	})
}

func TestReduceNeedsConstantMemory(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	pool := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Equal(t, 1<<20, pp.Reduce(pool, 1<<20, 1, 0, func(_, size int) int { return size }, add))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<10))
}

func TestReduceFaults(t *testing.T) {
	one := func(int, int) int { return 1 }
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		require.ErrorContains(t, testenv.PanicOf(func() { pp.Reduce(pool, 5, 0, 0, one, add) }), "tileI is 0")
		require.ErrorContains(t, testenv.PanicOf(func() { pp.Reduce(pool, 5, 1, 0, nil, add) }), "kernel is nil")
		require.ErrorContains(t, testenv.PanicOf(func() { pp.Reduce(pool, 5, 1, 0, one, nil) }), "combine is nil")
		fail := func(int, int) int { panic("combine") }
		assert.Equal(t, "combine", testenv.PanicErrorOf(t, func() { pp.Reduce(pool, 5, 1, 0, one, fail) }).Value)

		// Each group of tiles is too long to finish, so the panic must stop the other threads in
		// the middle of their groups.
		assert.Equal(t, "kernel", testenv.PanicErrorOf(t, func() {
			pp.Reduce(pool, math.MaxInt, 1, 0, func(i, _ int) int {
				if i == 100000 {
					panic("kernel")
				}
				return 0
			}, add)
		}).Value)
	})
}

func TestReduceOnOneThreadCombinesAsItGoes(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, pool := range []*pp.Pool{nil, engine.New(1), engine.New(3).WithLimit(1)} {
			live, most := 0, 0
			kernel := func(_, size int) int {
				live++
				most = max(most, live)
				return size
			}
			combine := func(left, right int) int {
				live--
				return left + right
			}
			assert.Equal(t, 5007, pp.Reduce(pool, 5000, 1, 7, kernel, combine))
			assert.Equal(t, 2, most, "only a group's result and the result of its next tile exist at once")
		}
	})
}

func TestACancelledReduceLeavesItsInitialValueUntouched(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	kernel := func(i, _ int) []int {
		if i == 50 {
			cancel()
		}
		return []int{1}
	}
	addInPlace := func(left, right []int) []int {
		left[0] += right[0]
		return left
	}
	var serial *pp.Pool
	assert.Equal(t, []int{7}, pp.Reduce(serial.WithContext(ctx), 100, 1, []int{7}, kernel, addInPlace))
}
