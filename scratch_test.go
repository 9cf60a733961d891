package pthreadpool_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func ExampleScratch() {
	rows := [][]int{{9, 1, 5}, {2, 8, 3}, {7, 7, 0}}
	medians := make([]int, len(rows))

	pool := pthreadpool.Default()
	scratch := pthreadpool.Scratch[int](pool, 3)
	dims := []pthreadpool.Dim{pthreadpool.Tiled(len(rows), 1)}
	err := pool.For(context.Background(), dims, func(tile pthreadpool.Tile) error {
		row, sorted := tile.Start[0], scratch[tile.Thread]
		copy(sorted, rows[row])
		slices.Sort(sorted)
		medians[row] = sorted[1]
		return nil
	})
	fmt.Println(medians, err)
	// Output: [5 3 7] <nil>
}

// checkScratchLayout calls Scratch with each length, and makes ordinary slices of the same length
// in between. It checks that no other slice shares a cache line with a slice from Scratch.
func checkScratchLayout[T any](t *testing.T, pool *pthreadpool.Pool, lengths ...int) {
	type span struct {
		first, last uintptr // cache lines
		scratch     bool
	}
	element := reflect.TypeFor[T]()
	var spans []span
	var alive [][]T
	add := func(values []T, scratch bool) {
		start := reflect.ValueOf(values).Pointer()
		spans = append(spans, span{start / 64, (start + uintptr(len(values))*element.Size() - 1) / 64, scratch})
		alive = append(alive, values)
	}
	for _, n := range lengths {
		scratch := pthreadpool.Scratch[T](pool, n)
		require.Len(t, scratch, pool.Threads())
		for _, values := range scratch {
			require.Len(t, values, n)
			require.Equal(t, n, cap(values))
			require.Zero(t, reflect.ValueOf(values).Pointer()%64, "%d of %v", n, element)
			add(values, true)
			add(make([]T, n), false)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for n, next := range spans[1:] {
		if spans[n].scratch || next.scratch {
			require.Less(t, spans[n].last, next.first, element)
		}
	}
	runtime.KeepAlive(alive)
}

func TestScratchIsOnCacheLinesOfItsOwn(t *testing.T) {
	lengths := []int{255, 256, 257, 1000, 1360, 2047, 2048, 4096, 4097}
	for n := 1; n <= 70; n++ {
		lengths = append(lengths, n)
	}
	pool := testenv.Engine{T: t, Kind: pthreadpool.EngineGo}.New(3)
	checkScratchLayout[byte](t, pool, append(lengths, 32511, 32512, 32513, 32768, 32769)...)
	checkScratchLayout[float32](t, nil, lengths...)
	checkScratchLayout[[3]byte](t, pool, lengths...)
	checkScratchLayout[[3]float32](t, pool, lengths...)
	checkScratchLayout[complex128](t, pool, lengths...)
	checkScratchLayout[[16]float32](t, pool, lengths...)
	checkScratchLayout[*int](t, pool, lengths...)
	checkScratchLayout[string](t, pool, lengths...)
	checkScratchLayout[[]int](t, pool, lengths...)
	checkScratchLayout[[8]*int](t, pool, lengths...)
	checkScratchLayout[[1001]byte](t, pool, 1, 2, 32, 33)
	checkScratchLayout[[100001]byte](t, pool, 1, 2)
}

func TestScratchOfNoBytes(t *testing.T) {
	assert.Equal(t, [][]int{{}}, pthreadpool.Scratch[int](nil, 0))
	assert.Equal(t, [][]struct{}{{{}, {}}}, pthreadpool.Scratch[struct{}](nil, 2))
}

func TestScratchNamesABadLength(t *testing.T) {
	for _, n := range []int{-1, math.MaxInt/4 + 1} {
		message := fmt.Sprintf("pthreadpool: Scratch's n is %d, but must be 0 to %d", n, math.MaxInt/4)
		assert.PanicsWithError(t, message, func() { pthreadpool.Scratch[float32](nil, n) })
	}
}

func TestScratchHasASliceForEveryThread(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		scratch := pthreadpool.Scratch[int](pool, 2)
		testenv.OnEveryThread(pool, func(thread int) { scratch[thread][1] += thread + 1 })
		for thread, values := range scratch {
			assert.Equal(t, []int{0, thread + 1}, values)
		}
	})
}
