//go:build cgo && unix

package legacyabi_test

import (
	"context"
	"math"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"unsafe" // a pool is an opaque C pointer
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
	"github.com/pthreadpool/pthreadpool/internal/clib/handles"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func awaitRelease(t *testing.T, handle unsafe.Pointer) {
	testenv.Await(t, "the handle's entry is gone", func() bool {
		runtime.GC()
		return !legacyabi.Held(handle)
	})
}

// same compares two addresses. Testify would dereference them, and a handle is not readable.
func same(a, b unsafe.Pointer) bool { return a == b }

func TestNoPoolIsNULL(t *testing.T) {
	var none *pthreadpool.Pool
	assert.True(t, same(nil, legacyabi.Handle(none)))
	assert.True(t, same(nil, legacyabi.Handle(none.WithLimit(2).WithContext(context.Background()))))
}

func TestAHandleLastsAsLongAsItsPool(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		handle, limited := legacyabi.Handle(pool), legacyabi.Handle(pool.WithLimit(2))
		cloops.Destroy(handle)
		onThreads(handle, 3, func() {})

		require.NoError(t, pool.Close())
		assert.True(t, same(handle, legacyabi.Handle(pool)))
		assert.Equal(t, []int{3, 2}, []int{cloops.Threads(handle), cloops.Threads(limited)})
		var order []int
		cloops.Each(handle, 4, func(i int) { order = append(order, i) })
		assert.Equal(t, []int{0, 1, 2, 3}, order)
		assert.EqualValues(t, 2, pool.Stats().Loops)
	})
}

func TestAHandleKeepsItsPoolAliveUntilClose(t *testing.T) {
	open, closed := legacyabi.Handle(pthreadpool.LegacyCreate(3)), pthreadpool.LegacyCreate(3)
	stale := []unsafe.Pointer{legacyabi.Handle(closed), legacyabi.Handle(closed.WithLimit(2)), legacyabi.Handle(new(pthreadpool.Pool))}
	require.NoError(t, closed.Close())
	for _, handle := range stale {
		awaitRelease(t, handle)
	}
	onThreads(open, 3, func() {})

	next := testenv.Engine{T: t}.New(2)
	legacyabi.Handle(next)
	for _, handle := range stale {
		assert.EqualValues(t, 100, cloops.Count(handle, 100, 1))
		cloops.Destroy(handle)
	}
	assert.Zero(t, next.Stats().Loops)
}

func TestCloseDuringLoopsLosesNoTile(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(3)
		handle := legacyabi.Handle(pool)
		var loops atomic.Int32
		testenv.OnManyThreads(3, func() {
			for range 50 {
				if loops.Add(1) == 75 {
					pthreadpool.LegacyDestroy(pool)
				}
				assert.EqualValues(t, 1000, cloops.Count(handle, 1000, 1))
			}
		})
	})
}

func TestCOwnsThePoolThatItCreatesWithoutTheLibrary(t *testing.T) {
	if !testenv.Isolated(t, "PTHREADPOOL_LIBRARY=/no/such/library.so") {
		return
	}
	handle := cloops.Create(3)
	onThreads(handle, 3, func() {})
	cloops.Destroy(handle)
	cloops.Destroy(handle)
	awaitRelease(t, handle)
	assert.True(t, same(nil, cloops.Create(math.MaxUint)))
}

func TestAnAddressInUseIsPassedOver(t *testing.T) {
	handles.Rewind()
	first := legacyabi.Handle(testenv.Engine{T: t}.New(2))
	handles.Rewind()
	second := legacyabi.Handle(testenv.Engine{T: t}.New(3))
	assert.Equal(t, []int{2, 3}, []int{cloops.Threads(first), cloops.Threads(second)})
}

func TestAHandleKeepsTheLimitOfAViewThatIsGone(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		handle := legacyabi.Handle(engine.New(7).WithLimit(2))
		runtime.GC()
		assert.Equal(t, 2, cloops.Threads(handle))
		onThreads(handle, 2, func() {})
		var running atomic.Int32
		cloops.Each(handle, 2000, func(int) {
			assert.LessOrEqual(t, running.Add(1), int32(2))
			runtime.Gosched()
			running.Add(-1)
		})
	})
}

func TestALoopStopsOnceAContextEnds(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pthreadpool.Pool) {
		for _, ending := range []int{0, 1} {
			ctx, cancel := context.WithCancel(t.Context())
			contexts := []context.Context{t.Context(), t.Context()}
			contexts[ending] = ctx
			handle := legacyabi.Handle(pool.WithContext(contexts[0]).WithLimit(5).WithContext(contexts[1]))
			runtime.GC()
			assert.EqualValues(t, 100, cloops.Count(handle, 100, 1))

			assert.False(t, cloops.Stopped(handle))

			var tiles atomic.Int32
			cloops.Each(handle, 100_000, func(int) {
				tiles.Add(1)
				cancel()
			})
			assert.LessOrEqual(t, int(tiles.Load()), pool.Threads(), "each thread's first block is one tile")
			assert.True(t, cloops.Stopped(handle))
			assert.Zero(t, cloops.Count(handle, math.MaxUint, 1))
			awaitRelease(t, handle)
			assert.Zero(t, cloops.Count(handle, 100, 1))
			assert.True(t, cloops.Stopped(handle))
		}
	})
}

func TestAContextEndsTheWaitForATurn(t *testing.T) {
	pool := testenv.Engine{T: t}.New(2)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	handle, items := legacyabi.Handle(pool.WithContext(ctx)), make(chan uint)
	pthreadpool.LegacyCompute1D(pool, func(int, int) {
		go func() { items <- cloops.Count(handle, 100, 1) }()
		testenv.Await(t, "the C loop waits", func() bool { return strings.Contains(testenv.Stacks(), "awaitTurn") })
		cancel()
		assert.Zero(t, <-items)
	}, 0, 1)
}

func TestOnlyAnEndedContextCountsAsStopped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	uncancelled := legacyabi.Handle(testenv.Engine{T: t}.New(2).WithContext(ctx).WithoutCancel())
	assert.False(t, cloops.Stopped(uncancelled))
	assert.EqualValues(t, 100, cloops.Count(uncancelled, 100, 1))
	eachKind(t, func(t *testing.T, pool unsafe.Pointer) { assert.False(t, cloops.Stopped(pool)) })
}

func TestAHandleObeysItsContextAfterItsPoolIsGone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var handles, plain []unsafe.Pointer
	for range 3 {
		pool := pthreadpool.LegacyCreate(2)
		handle := legacyabi.Handle(pool.WithContext(ctx))
		handles, plain = append(handles, handle), append(plain, legacyabi.Handle(pool))
		require.NoError(t, pool.Close())
		assert.EqualValues(t, 9, cloops.Count(handle, 9, 1))
	}
	for n, handle := range handles {
		awaitRelease(t, plain[n])
		assert.EqualValues(t, 9, cloops.Count(handle, 9, 1))
	}
	cancel()
	for _, handle := range handles {
		assert.Zero(t, cloops.Count(handle, 9, 1))
		awaitRelease(t, handle)
	}
}

func TestAHandleKeepsAlmostNothingOfAClosedPool(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	const pools = 1000
	useAndClose := func(count int) {
		for range count {
			pool, err := pthreadpool.New(pthreadpool.WithThreads(2), pthreadpool.WithEngine(pthreadpool.EngineGo))
			require.NoError(t, err)
			assert.EqualValues(t, 9, cloops.Count(legacyabi.Handle(pool.WithContext(t.Context())), 9, 1))
			require.NoError(t, pool.Close())
		}
		testenv.Await(t, "the pools share one entry", func() bool {
			runtime.GC()
			return legacyabi.Entries() == 1
		})
	}
	useAndClose(pools)
	before := testenv.LiveHeap()
	useAndClose(pools)
	assert.Less(t, (testenv.LiveHeap()-before)/pools, 500, "bytes for each pool")
}

func TestAHandleKeepsNoValueOfARequest(t *testing.T) {
	type key struct{}
	pool, body := testenv.Engine{T: t}.New(2), new([1024]byte)
	kept := weak.Make(body)
	program, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := pprof.WithLabels(context.WithValue(program, key{}, body), pprof.Labels("model", "small"))
	handle := legacyabi.Handle(pool.WithContext(request))
	testenv.Await(t, "the request's value is collected", func() bool {
		runtime.GC()
		return kept.Value() == nil
	})
	assert.EqualValues(t, 9, cloops.Count(handle, 9, 1))
	cancel()
	assert.Zero(t, cloops.Count(handle, 9, 1))
}

func TestHandlesWorkInASynctestBubble(t *testing.T) {
	outside := testenv.Engine{T: t}.New(3)
	synctest.Test(t, func(t *testing.T) {
		for _, pool := range []*pthreadpool.Pool{outside, testenv.Engine{T: t}.New(3)} {
			ctx, cancel := context.WithCancel(t.Context())
			handle := legacyabi.Handle(pool.WithContext(ctx))
			assert.EqualValues(t, 100, cloops.Count(legacyabi.Handle(pool), 100, 1))
			assert.EqualValues(t, 100, cloops.Count(handle, 100, 1))
			cancel()
			synctest.Wait()
			assert.False(t, legacyabi.Held(handle))
		}
	})
	onThreads(legacyabi.Handle(outside), 3, func() {})
}

func TestWorkersCarryTheLabelsOfTheirHandle(t *testing.T) {
	pool := testenv.Engine{T: t}.New(2)
	for _, request := range []string{"first", "second"} {
		ctx := pprof.WithLabels(t.Context(), pprof.Labels("request", request))
		var profile strings.Builder
		var arrived atomic.Int32
		written := make(chan struct{})
		onThreads(legacyabi.Handle(pool.WithContext(ctx)), 2, func() {
			if arrived.Add(1) == 2 {
				_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder cannot fail
				close(written)
			}
			<-written
		})
		assert.Contains(t, profile.String(), `{"request":"`+request+`"}`)
	}
}

func TestAHandleForEachRequestHoldsBoundedMemory(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	type key struct{}
	pool := testenv.Engine{T: t}.New(3)
	for request := range 100 {
		ctx, cancel := context.WithCancel(t.Context())
		legacyabi.Handle(pool.WithContext(t.Context()).WithContext(ctx))
		cancel()
		legacyabi.Handle(pool.WithLimit(2))
		legacyabi.Handle(pool.WithLimit(2).WithContext(context.WithValue(context.Background(), key{}, request)))
		legacyabi.Handle(pool.WithContext(context.WithValue(t.Context(), key{}, request)))
	}
	testenv.Await(t, "one handle is left for the limit, and one for the test's context", func() bool { return legacyabi.Entries() == 2 })

	for request := range legacyabi.MaxLabelled + 100 {
		labels := pprof.Labels("request", strconv.Itoa(request))
		legacyabi.Handle(pool.WithLimit(2).WithContext(pprof.WithLabels(context.Background(), labels)))
	}
	assert.Equal(t, legacyabi.MaxLabelled, legacyabi.Entries())
}
