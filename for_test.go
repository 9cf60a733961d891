package pthreadpool_test

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// checkCoverage runs a loop with a random mix of Untiled, Tiled and Dynamic dimensions. It checks
// the bounds of each tile, and that each cell is visited once.
func checkCoverage(t *testing.T, pool *pp.Pool, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	rank := 1 + random.IntN(6)
	var dims []pp.Dim
	var ranges, tiles [6]int
	var dynamic [6]bool
	cells := 1
	for n := range rank {
		ranges[n], tiles[n] = 1+random.IntN(3+40/(rank*rank)), 1+random.IntN(3)
		switch random.IntN(3) {
		case 0:
			dims, tiles[n] = append(dims, pp.Untiled(ranges[n])), 1
		case 1:
			dims = append(dims, pp.Tiled(ranges[n], tiles[n]))
		default:
			dims, dynamic[n] = append(dims, pp.Dynamic(ranges[n], tiles[n])), true
		}
		cells *= ranges[n]
	}
	visits := make([]int, cells)
	var mark func(tile *pp.Tile, n, cell int)
	mark = func(tile *pp.Tile, n, cell int) {
		if n == rank {
			visits[cell]++
			return
		}
		for i := range tile.Size[n] {
			mark(tile, n+1, cell*ranges[n]+tile.Start[n]+i)
		}
	}
	require.NoError(t, pool.For(t.Context(), dims, func(tile pp.Tile) error {
		for n := range rank {
			start, size := tile.Start[n], tile.Size[n]
			aligned := start%tiles[n] == 0 && (size%tiles[n] == 0 || start+size == ranges[n])
			if !aligned || size < 1 || start+size > ranges[n] || !dynamic[n] && size > tiles[n] {
				t.Errorf("seed %d: bad tile %v of %v", seed, tile, dims)
			}
		}
		mark(&tile, 0, 0)
		return nil
	}))
	for cell, count := range visits {
		if count != 1 {
			t.Fatalf("seed %d: cell %d of %v ran %d times", seed, cell, dims, count)
		}
	}
}

func TestForCoversAnyMixOfDimensions(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for seed := range uint64(300) {
			checkCoverage(t, pool, seed)
		}
	})
}

func FuzzFor(f *testing.F) {
	pool := pp.LegacyCreate(3)
	f.Cleanup(func() { pp.LegacyDestroy(pool) })
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) { checkCoverage(t, pool, seed) })
}

func TestDynamicTilesAreFewAndLarge(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for _, dims := range [][]pp.Dim{
			{pp.Dynamic(math.MaxInt, math.MaxInt>>20)},
			{pp.Dynamic(1000, 1), pp.Dynamic(1000, 1)},
			{pp.Dynamic(1<<20, 1), pp.Untiled(2)},
		} {
			var calls atomic.Int64
			require.NoError(t, pool.For(t.Context(), dims, func(pp.Tile) error {
				calls.Add(1)
				return nil
			}))
			assert.Less(t, calls.Load(), int64(10000), "of a million tiles")
			if pool.Threads() == 1 {
				assert.LessOrEqual(t, calls.Load(), int64(2))
			}
		}
	})
}

func TestThreadIndexIsNeverShared(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var loop func(depth int) error
		loop = func(depth int) error {
			held := make([]atomic.Bool, pool.Threads())
			return pool.For(t.Context(), []pp.Dim{pp.Untiled(20)}, func(tile pp.Tile) error {
				assert.False(t, held[tile.Thread].Swap(true))
				defer held[tile.Thread].Store(false)
				runtime.Gosched()
				if depth > 0 {
					return loop(depth - 1)
				}
				return nil
			})
		}
		require.NoError(t, loop(1))
	})
}

// These loops have far too many tiles to finish, so the test hangs unless they are stopped.
func TestErrorOrCancellationStopsNewTiles(t *testing.T) {
	endless := []pp.Dim{pp.Untiled(math.MaxInt / 2)}
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		var ran atomic.Int64
		assert.Equal(t, io.EOF, pool.For(t.Context(), endless, func(pp.Tile) error {
			if ran.Add(1) == 1000 {
				return io.EOF
			}
			return nil
		}))

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var late atomic.Int64
		kernel := func(tile pp.Tile) error {
			if ctx.Err() != nil {
				late.Add(1)
			} else if tile.Start[0] == 1000 {
				cancel()
			}
			return nil
		}
		assert.Equal(t, context.Canceled, pool.For(ctx, endless, kernel))
		assert.Less(t, late.Swap(0), int64(pool.Threads()), "only tiles that were already starting")
		assert.Equal(t, context.Canceled, pool.For(ctx, endless, kernel))
		assert.Zero(t, late.Load())
	})
}

func TestAPanicOutranksAnError(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		inside := make(chan struct{})
		panicked := testenv.PanicErrorOf(t, func() {
			_ = engine.New(2).For(t.Context(), []pp.Dim{pp.Untiled(2)}, func(tile pp.Tile) error {
				if tile.Start[0] == 0 {
					<-inside
					return io.EOF
				}
				close(inside)
				panic("kernel")
			})
		})
		assert.Equal(t, "kernel", panicked.Value)
	})
}

func TestForReturnsBadArguments(t *testing.T) {
	var pool *pp.Pool
	never := func(pp.Tile) error { return io.EOF }
	one := pp.Untiled(1)
	for message, dims := range map[string][]pp.Dim{
		"dims has 0 dimensions":       {},
		"dims has 7 dimensions":       {one, one, one, one, one, one, one},
		"the range of dims[1] is -1":  {one, pp.Untiled(-1)},
		"the tile of dims[0] is 0":    {pp.Dynamic(5, 0)},
		"the tile count overflow int": {pp.Untiled(math.MaxInt), pp.Untiled(2)},
	} {
		require.ErrorContains(t, pool.For(t.Context(), dims, never), message)
	}
	var noContext context.Context
	require.ErrorContains(t, pool.For(noContext, []pp.Dim{one}, never), "ctx is nil")
	require.ErrorContains(t, pool.For(t.Context(), []pp.Dim{one}, nil), "kernel is nil")
	require.NoError(t, pool.For(t.Context(), []pp.Dim{one, {}}, never), "the zero Dim is empty")
}
