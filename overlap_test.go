package pthreadpool_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestOutermostLegacyCallsTakeTurns(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, threads := range []int{1, 3} {
			pool := engine.New(threads)
			var owner, tiles atomic.Int64
			var callers sync.WaitGroup
			for caller, s := range shapes[6:] { // the Legacy shapes
				callers.Go(func() {
					total := int64(len(s.serialTiles(someDims)))
					var left atomic.Int64
					issue := s.bind(func(box) {
						me := int64(caller + 1)
						if !owner.CompareAndSwap(0, me) {
							assert.Equal(t, me, owner.Load(), "two loops overlap")
						}
						tiles.Add(1)
						runtime.Gosched()
						if left.Add(-1) == 0 {
							owner.Store(0)
						}
					})
					for range 5 {
						left.Store(total)
						issue(pool, someDims)
					}
				})
			}
			callers.Wait()
			assert.Positive(t, tiles.Load())
		}
	})
}

func TestSectionsNestAndOverlap(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		other := testenv.Engine{T: t, Kind: pool.Engine()}.New(2)
		var inside, done sync.WaitGroup
		inside.Add(3)
		for range 3 {
			done.Go(func() {
				pool.Section(func() {
					inside.Done()
					inside.Wait()
					other.Section(func() {
						pool.Section(func() {
							for _, s := range shapes {
								assert.Equal(t, s.serialTiles(someDims), sorted(s.record(pool, someDims)))
								assert.Equal(t, s.serialTiles(someDims), sorted(s.record(other, someDims)))
							}
						})
					})
				})
			})
		}
		done.Wait()
		assert.PanicsWithValue(t, "body", func() { pool.Section(func() { panic("body") }) })
		require.EqualError(t, testenv.PanicOf(func() { pool.Section(nil) }), "pthreadpool: body is nil")
	})
}

func TestLoopsRunInOrderOnTheirCallersDuringLend(t *testing.T) {
	pool := testenv.Native(t).New(2)
	require.NoError(t, pool.Lend(func(unsafe.Pointer) {
		for _, s := range shapes {
			assert.Equal(t, s.serialTiles(someDims), s.record(pool, someDims))
			assert.True(t, testenv.Returns(func() { assert.Equal(t, s.serialTiles(someDims), s.record(pool, someDims)) }))
		}
	}))
}
