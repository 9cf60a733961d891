//go:build cgo && unix

package legacyabi_test

import (
	"context"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestLoopsOnAConcurrentHandleOverlapWithAnyOthers(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		concurrent := legacyabi.ConcurrentHandle(pool)
		assert.Equal(t, concurrent, legacyabi.ConcurrentHandle(pool))
		assert.Equal(t, 2, cloops.Threads(concurrent))
		overlap := testenv.NewOverlap(3)
		var callers sync.WaitGroup
		callers.Go(func() { cloops.Each(legacyabi.Handle(pool), 1, func(int) { overlap.Tile() }) })
		for range 2 {
			callers.Go(func() { cloops.Each(concurrent, 1, func(int) { overlap.Tile() }) })
		}
		callers.Wait()
		assert.Equal(t, 3, overlap.Most())
	})
}

func TestThousandsOfCallersOfAConcurrentHandleHoldFewThreads(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t, "GOMAXPROCS=2") {
			return
		}
		const goroutines = 8000 // close to the race detector's limit
		handle := legacyabi.ConcurrentHandle(engine.New(2))
		start := make(chan struct{})
		var callers sync.WaitGroup
		for range goroutines {
			callers.Go(func() {
				<-start
				assert.EqualValues(t, 1000, cloops.Count(handle, 1000, 1))
			})
		}
		close(start)
		callers.Wait()
		assert.Less(t, pprof.Lookup("threadcreate").Count(), goroutines/10)
	})
}

// countedContext counts the calls of its Err method.
type countedContext struct {
	context.Context
	asked *atomic.Int64
}

func (c countedContext) Err() error {
	c.asked.Add(1)
	return c.Context.Err()
}

func TestAHandleAsksItsContextBetweenBlocks(t *testing.T) {
	t.Run("Handle", func(t *testing.T) { testAsksBetweenBlocks(t, legacyabi.Handle) })
	t.Run("ConcurrentHandle", func(t *testing.T) { testAsksBetweenBlocks(t, legacyabi.ConcurrentHandle) })
}

func testAsksBetweenBlocks(t *testing.T, handleOf func(*pthreadpool.Pool) unsafe.Pointer) {
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		const tiles = 1_000_000
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		counted := countedContext{ctx, new(atomic.Int64)}
		handle := handleOf(pool.WithContext(counted))
		assert.EqualValues(t, tiles, cloops.Count(handle, tiles, 1))
		assert.Less(t, counted.asked.Load(), int64(tiles/10))

		var late atomic.Int32
		cloops.Each(handle, 1000, func(i int) {
			if ctx.Err() != nil {
				late.Add(1)
			}
			if i == 5 {
				cancel()
			}
			time.Sleep(50 * time.Microsecond) // so a block is one tile
		})
		assert.Less(t, int(late.Load()), pool.Threads())
	})
}
