//go:build linux && cgo && !pthreadpool_link

package dropin_test

import (
	"context"
	"debug/elf"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/dropin/internal/caller"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

var ours = caller.Visible

func TestMain(m *testing.M) {
	if loader.IsStaticProgram() {
		fmt.Println("skipping the tests of package dropin: they find its functions by dlsym")
		return
	}
	m.Run()
}

func handleOf(pool *pp.Pool) uintptr { return uintptr(legacyabi.ConcurrentHandle(pool)) }

// realLibrary returns the C library, and the names of its functions.
func realLibrary(t *testing.T) (library caller.Library, functions []string) {
	testenv.NeedNative(t)
	file, err := elf.Open(cpthreadpool.Path())
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	symbols, err := file.DynamicSymbols()
	require.NoError(t, err)
	for _, symbol := range symbols {
		if strings.HasPrefix(symbol.Name, "pthreadpool_") && symbol.Section != elf.SHN_UNDEF {
			functions = append(functions, symbol.Name)
		}
	}
	require.Greater(t, len(functions), 20)
	return caller.Open(cpthreadpool.Path()), functions
}

// loop is what a loop function's name says about its parameters.
type loop struct {
	name                   string
	rank, tiledAxes        int
	dynamic, uarch, thread bool
}

var loopName = regexp.MustCompile(`^pthreadpool_[a-z]+_(\d)d(_tiled|_tile_(\d)d)?`)

func loopsAmong(functions []string) (loops []loop) {
	for _, name := range functions {
		parts := loopName.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		has := func(word string) bool { return strings.Contains(name, word) }
		l := loop{name: name, dynamic: has("dynamic"), uarch: has("uarch"), thread: has("with_thread")}
		l.rank, _ = strconv.Atoi(parts[1])
		l.tiledAxes, _ = strconv.Atoi(parts[3]) // 0 if there are no tiles
		if parts[2] == "_tiled" {
			l.tiledAxes = l.rank
		}
		loops = append(loops, l)
	}
	return loops
}

// tile has a start for each axis, and then a size for each tiled one.
type tile = caller.Words

const defaultUarch = 7

// run returns the loop's calls of its kernel. It uses the last of the ranges and tile sizes.
func (l loop) run(t *testing.T, library caller.Library, pool uintptr, ranges, sizes []uintptr) (calls []tile) {
	var numbers []uintptr
	if l.uarch {
		numbers = append(numbers, defaultUarch, 9)
	}
	numbers = slices.Concat(numbers, ranges[len(ranges)-l.rank:], sizes[len(sizes)-l.tiledAxes:])
	threads := library.Call("pthreadpool_get_threads_count", pool)
	var mu sync.Mutex
	library.Loop(l.name, pool, func(words caller.Words) {
		rest := words[:]
		if l.uarch {
			assert.EqualValues(t, defaultUarch, uint32(rest[0]), l.name)
			rest = rest[1:]
		}
		if l.thread {
			assert.Less(t, uint32(rest[0]), uint32(threads), l.name)
			rest = rest[1:]
		}
		var call tile
		copy(call[:], rest[:l.rank+l.tiledAxes])
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, call)
	}, numbers...)
	return calls
}

// tiles is like run, but sorts its result, and cuts the calls of a dynamic loop into single tiles.
func (l loop) tiles(t *testing.T, library caller.Library, pool uintptr, ranges, sizes []uintptr) []tile {
	tiles := l.run(t, library, pool, ranges, sizes)
	for n := 0; l.dynamic && n < l.tiledAxes; n++ {
		start, size, most := l.rank-l.tiledAxes+n, l.rank+n, sizes[len(sizes)-l.tiledAxes+n]
		for i := 0; i < len(tiles); i++ {
			if tiles[i][size] > most {
				rest := tiles[i]
				rest[start] += most
				rest[size] -= most
				tiles[i][size] = most
				tiles = append(tiles, rest)
			}
		}
	}
	slices.SortFunc(tiles, func(a, b tile) int { return slices.Compare(a[:], b[:]) })
	return tiles
}

func TestEveryFunctionOfTheLibraryIsDisplaced(t *testing.T) {
	library, functions := realLibrary(t)
	for _, name := range functions {
		assert.NotEqual(t, library.Address(name), ours.Address(name), name)
		assert.NotNil(t, ours.Address(name), name)
	}
}

func TestEveryLoopHasTheRealLibrarysTiles(t *testing.T) {
	library, functions := realLibrary(t)
	realPool := library.Call("pthreadpool_create", 2)
	defer library.Call("pthreadpool_destroy", realPool)
	handle := handleOf(testenv.Native(t).New(3))
	pools := map[string]uintptr{
		"NULL": 0, "a real pool": realPool, "a handle": handle,
		"a handle that takes turns": uintptr(legacyabi.Handle(testenv.Engine{T: t, Kind: pp.EngineGo}.New(2))),
	}
	for _, l := range loopsAmong(functions) {
		for _, c := range []struct{ ranges, sizes []uintptr }{
			{[]uintptr{2, 1, 3, 2, 7, 11}, []uintptr{2, 1, 3, 4}},
			{[]uintptr{1, 2, 1, 3, 13, 5}, []uintptr{1, 2, 2, 8}}, // the last axis has one tile
			{[]uintptr{1, 1, 1, 1, 1, 1}, []uintptr{5, 5, 5, 5}},
		} {
			want := l.tiles(t, library, realPool, c.ranges, c.sizes)
			require.NotEmpty(t, want, l.name)
			for name, pool := range pools {
				require.Equal(t, want, l.tiles(t, ours, pool, c.ranges, c.sizes), "%s on %s, %v", l.name, name, c)
			}
			require.Equal(t, want, l.tiles(t, library, handle, c.ranges, c.sizes), "the real %s on a handle, %v", l.name, c)
		}
		for _, pool := range []uintptr{0, handle} { // some loops of the real library divide by zero here
			require.Empty(t, l.run(t, ours, pool, []uintptr{2, 2, 2, 2, 2, 0}, []uintptr{1, 1, 1, 1}), l.name)
		}
	}
}

func TestADynamicLoopRunsManyTilesInACall(t *testing.T) {
	l := loopsAmong([]string{"pthreadpool_parallelize_1d_tile_1d_dynamic"})[0]
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		assert.Less(t, len(l.run(t, ours, handleOf(pool), []uintptr{100_000}, []uintptr{1})), 10_000)
	})
}

func TestALoopThatTheLibraryLacksRunsOnItsCaller(t *testing.T) {
	library, _ := realLibrary(t)
	l := loopsAmong([]string{"pthreadpool_parallelize_1d_tile_1d_dynamic"})[0]
	if library.Address(l.name) != nil {
		t.Skip("this library has the dynamic loops")
	}
	pool := ours.Call("pthreadpool_create", 2)
	defer ours.Call("pthreadpool_destroy", pool)
	assert.Equal(t, []tile{{0, 10}}, l.run(t, ours, pool, []uintptr{10}, []uintptr{3}))
}

func TestAThreadsNumberIsExclusiveUnderConcurrentCallers(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		const threads = 4
		pool := engine.New(threads)
		var callers sync.WaitGroup
		var helped atomic.Bool
		for n := range 6 {
			handle := handleOf(pool.WithLimit(threads - n%3))
			callers.Go(func() {
				for round := 0; round < 50 || !helped.Load(); round++ {
					var inUse [threads]atomic.Bool
					ours.Loop("pthreadpool_parallelize_2d_with_thread", handle, func(words caller.Words) {
						thread := words[0]
						assert.False(t, inUse[thread].Swap(true))
						helped.CompareAndSwap(false, thread > 0)
						runtime.Gosched()
						inUse[thread].Store(false)
					}, 5, 8)
				}
			})
		}
		callers.Wait()
	})
}

func count(handle, items uintptr) int {
	var ran atomic.Int32
	ours.Loop("pthreadpool_parallelize_1d", handle, func(caller.Words) { ran.Add(1) }, items)
	return int(ran.Load())
}

func TestAViewStopsNoLoopAndChangesNoThreadCount(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(5)
		ctx, cancel := context.WithCancel(t.Context())
		handle := handleOf(pool.WithLimit(2).WithContext(ctx))
		check := func() {
			assert.EqualValues(t, 5, ours.Call("pthreadpool_get_threads_count", handle))
			assert.EqualValues(t, 5, ours.Call("pthreadpool_set_threads_count", handle, 1))
			assert.Equal(t, 1000, count(handle, 1000))
		}
		check()
		var ran atomic.Int32
		ours.Loop("pthreadpool_parallelize_1d", handle, func(caller.Words) { cancel(); ran.Add(1) }, 10_000)
		assert.EqualValues(t, 10_000, ran.Load())
		check()
		require.NoError(t, pool.Close())
		runtime.GC()
		check()
	})
}

func TestALimitBoundsTheThreadsAtWork(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		overlap := testenv.NewOverlap(2)
		ours.Loop("pthreadpool_parallelize_1d", handleOf(engine.New(5).WithLimit(2)), func(caller.Words) { overlap.Tile() }, 40)
		assert.Equal(t, 2, overlap.Most())
	})
}
