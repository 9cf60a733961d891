//go:build cgo && unix

package legacyabi_test

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe" // a pool is an opaque C pointer

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// onThreads calls kernel on that many threads at once, in one C loop. It hangs if the pool has fewer.
//
// Its tiles wait for each other, so the pool must not take it for a loop that has been quick and needs no
// workers. All of these tests' loops have the same C kernel, so this one has a range that no other has.
func onThreads(pool unsafe.Pointer, threads int, kernel func()) {
	var arrived sync.WaitGroup
	arrived.Add(threads)
	const tile = 7919
	loop := cloops.Extent{At: [4]uint{uint(threads) * tile}, Size: [4]uint{tile}}
	cloops.Parallelize1DTiled.Run(pool, loop, 0, func(cloops.Extent) {
		arrived.Done()
		arrived.Wait()
		kernel()
	})
}

func realPool(t *testing.T) unsafe.Pointer {
	testenv.NeedNative(t)
	const threads = 3
	pool := cloops.Create(threads)
	t.Cleanup(func() { cloops.Destroy(pool) })
	onThreads(pool, threads, func() {}) // on 32-bit Arm, a thread's first call of Go stops it flushing denormals
	return pool
}

// eachKind runs a subtest on NULL, a real pool, and handles of all sorts.
func eachKind(t *testing.T, test func(t *testing.T, pool unsafe.Pointer)) {
	t.Run("real", func(t *testing.T) { test(t, realPool(t)) })
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		test(t, legacyabi.Handle(pool))
		test(t, legacyabi.Handle(pool.WithContext(t.Context())))
		test(t, legacyabi.ConcurrentHandle(pool.WithContext(t.Context())))
	})
}

func tilesOf(shape cloops.Shape, loop cloops.Extent) map[cloops.Extent]int {
	tiles := map[cloops.Extent]int{{Size: [4]uint{1, 1, 1, 1}}: 1}
	for axis := range shape.Rank {
		step, finer := uint(1), map[cloops.Extent]int{}
		if shape.Tiled {
			step = loop.Size[axis]
		}
		for tile := range tiles {
			for left := loop.At[axis]; left > 0; left -= tile.Size[axis] {
				tile.At[axis], tile.Size[axis] = loop.At[axis]-left, min(step, left)
				finer[tile] = 1
			}
		}
		tiles = finer
	}
	return tiles
}

func TestEveryShapeRunsEachTileOnce(t *testing.T) {
	const most, half = math.MaxUint, math.MaxUint/2 + 1
	huge := cloops.Extent{At: [4]uint{most, most, most, most}, Size: [4]uint{half, half, most, half}}
	eachKind(t, func(t *testing.T, pool unsafe.Pointer) {
		for _, shape := range cloops.Shapes {
			loops := []cloops.Extent{
				{At: [4]uint{1, 1, 1, 1}, Size: [4]uint{1, 2, 3, 4}},
				{At: [4]uint{0, 5, 5, 5}},
				{At: [4]uint{301, 5, 3, 3}, Size: [4]uint{2, 3, 2, 2}}, // blocks cross every axis
			}
			if shape.Tiled {
				loops = append(loops, huge)
			}
			for _, loop := range loops {
				var mu sync.Mutex
				got := map[cloops.Extent]int{}
				shape.Run(pool, loop, 0, func(tile cloops.Extent) {
					mu.Lock()
					defer mu.Unlock()
					got[tile]++
				})
				require.Equal(t, tilesOf(shape, loop), got, "%s of %v", shape.Name, loop)
			}
		}
	})
}

// On 386, C computes on the x87, which cannot flush denormals.
const canFlush = runtime.GOARCH != "386"

func TestFlagsLastForOneLoop(t *testing.T) {
	loop := cloops.Extent{At: [4]uint{9, 2}, Size: [4]uint{1, 1}}
	eachKind(t, func(t *testing.T, pool unsafe.Pointer) {
		for _, shape := range cloops.Shapes {
			for _, flags := range []uint32{1, 0, 3, 2} {
				if shape.HasFlags {
					shape.Run(pool, loop, flags, func(cloops.Extent) {
						assert.Equal(t, canFlush && flags&1 != 0, cloops.Flushes(), "%s, flags %d", shape.Name, flags)
					})
				}
			}
		}
	})
}

func TestAHandleHasItsPoolsThreadsOptionsAndStats(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(4, pthreadpool.WithDenormalsDisabled())
		handle := legacyabi.Handle(pool)
		assert.Equal(t, 4, cloops.Threads(handle))
		onThreads(handle, 4, func() { assert.Equal(t, canFlush, cloops.Flushes()) })
		cloops.OnNewThread(func() { onThreads(handle, 4, func() {}) })
		assert.EqualValues(t, 2, pool.Stats().Loops)
		assert.Equal(t, []uint64{2, 2, 2, 2}, pool.Stats().TilesByThread)
	})
}

func TestAHandleRunsOnThreadsFromHooks(t *testing.T) {
	var threads sync.WaitGroup
	pool, err := pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithThreadHooks(pthreadpool.ThreadHooks{
		Create: func(_ int, serve func()) (any, error) {
			threads.Go(func() { cloops.OnNewThread(serve) })
			return nil, nil
		},
		Join: func(any) { threads.Wait() },
	}))
	require.NoError(t, err)
	onThreads(legacyabi.Handle(pool), 3, func() {})
	require.NoError(t, pool.Close())
}

func TestALoopAllocatesNothing(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		for _, view := range []*pthreadpool.Pool{pool, pool.WithLimit(2), pool.WithContext(t.Context())} {
			handle, items := legacyabi.Handle(view), uint(0)
			testenv.AssertNoAllocations(t, pool, func() { items = cloops.Count(handle, 1000, 3) })
			assert.EqualValues(t, 1000, items)
		}
	})
}

func TestABlockIsOneCgoCall(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		handle := legacyabi.Handle(engine.New(2))
		before := runtime.NumCgoCall()
		assert.EqualValues(t, 100_000, cloops.Count(handle, 100_000, 1))
		assert.Less(t, runtime.NumCgoCall()-before, int64(1000))
	})
}

func TestCAndGoLoopsTakeTurns(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		var inside atomic.Int32
		alone := func(int) {
			assert.EqualValues(t, 1, inside.Add(1))
			runtime.Gosched()
			inside.Add(-1)
		}
		contend := func() {
			for range 100 {
				cloops.Each(legacyabi.Handle(pool), 1, alone)
				cloops.Each(legacyabi.Handle(pool.WithLimit(2)), 1, alone)
				pthreadpool.LegacyCompute1D(pool, func(_, i int) { alone(i) }, 0, 1)
			}
		}
		testenv.OnManyThreads(4, func() { cloops.OnNewThread(contend) })
		require.NoError(t, pool.Close())
		testenv.OnManyThreads(4, contend)
	})
}

// nestInEveryOrder runs loops three deep, from several callers at once.
func nestInEveryOrder(t *testing.T, loops ...func(kernel func(int))) {
	var leaves atomic.Int64
	var nest func(depth int)
	nest = func(depth int) {
		if depth == 0 {
			leaves.Add(1)
			return
		}
		for _, loop := range loops {
			loop(func(int) { nest(depth - 1) })
		}
	}
	testenv.OnManyThreads(3, func() { nest(3) })
	each := 3 * len(loops)
	assert.EqualValues(t, 3*each*each*each, leaves.Load())
}

func loopInC(pool unsafe.Pointer) func(func(int)) {
	return func(kernel func(int)) { cloops.Each(pool, 3, kernel) }
}

func TestCAndGoLoopsNest(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		nestInEveryOrder(t, loopInC(nil), loopInC(legacyabi.Handle(pool)), loopInC(legacyabi.Handle(engine.New(2))),
			func(kernel func(int)) { pool.Compute1D(3, kernel) },
			func(kernel func(int)) { pthreadpool.LegacyCompute1D(pool, func(_, i int) { kernel(i) }, 0, 3) })
		cloops.Each(legacyabi.Handle(pool), 1, func(int) { onThreads(legacyabi.Handle(pool), 3, func() {}) })
	})
}

func TestRealPoolsAndHandlesNest(t *testing.T) {
	pool := testenv.Native(t).New(3)
	loops := []func(func(int)){loopInC(nil), loopInC(realPool(t)), loopInC(legacyabi.Handle(pool))}
	require.NoError(t, pool.Lend(func(lent unsafe.Pointer) {
		loops = append(loops, loopInC(lent))
		nestInEveryOrder(t, loops...)
	}))
	nestInEveryOrder(t, loops...)
}

func TestARealPoolsTileDoesNotWaitForItsCallersTurn(t *testing.T) {
	pool, inC := testenv.Native(t).New(2), realPool(t)
	var items atomic.Uint64
	pthreadpool.LegacyCompute1D(pool, func(int, int) {
		onThreads(inC, 3, func() { items.Add(uint64(cloops.Count(legacyabi.Handle(pool), 10, 1))) })
	}, 0, 1)
	assert.EqualValues(t, 30, items.Load())
}

func TestAPanicOrGoexitUnderCEndsTheProgram(t *testing.T) {
	for message, fail := range map[string]func(){
		"out of range": func() { panic("out of range") },
		"Goexit":       runtime.Goexit,
	} {
		t.Run(message, func(t *testing.T) {
			if testenv.ChildTest() != t.Name() {
				output, err := testenv.Rerun(t, nil)
				require.Error(t, err, output)
				assert.Regexp(t, "panic: pthreadpool: panic: .*"+message, output)
				return
			}
			defer func() { _ = recover() }()
			pool := pthreadpool.LegacyCreate(3)
			var lockOfC sync.Mutex
			onThreads(legacyabi.Handle(pool), 3, func() {
				lockOfC.Lock()
				pool.Compute1D(2, func(int) { fail() })
				lockOfC.Unlock()
			})
		})
	}
}

func TestAFewAdjacentHeavyItemsSpreadOnAHandle(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		handle := legacyabi.Handle(engine.New(2))
		testenv.AssertHeavyItemsSpread(t, func(n int, item func(int)) { cloops.Each(handle, n, item) })
	})
}

func TestTheChildOfAForkRunsLoopsSerially(t *testing.T) {
	testenv.NeedHost(t, "a fork of a program with threads can hang")
	eachKind(t, func(t *testing.T, pool unsafe.Pointer) {
		assert.Zero(t, cloops.UseInForkedChild(pool))
		assert.EqualValues(t, 1000, cloops.Count(pool, 1000, 1))
	})
}
