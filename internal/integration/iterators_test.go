package integration

import (
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// Go does not let a goroutine that is locked to its thread resume an iterator from iter.Pull that
// was made elsewhere. If this test ever fails because Go allows it, the package's documentation can
// drop its rule about iterators.
func TestGoEndsAProgramWhoseLockedKernelResumesAnOutsideIterator(t *testing.T) {
	if testenv.ChildTest() != t.Name() {
		output, err := testenv.Rerun(t, nil)
		require.Error(t, err)
		assert.Contains(t, output, "OS thread locking must match")
		return
	}
	next, _ := iter.Pull(slices.Values([]int{1}))
	testenv.OnEveryThread(testenv.Engine{T: t, Kind: pp.EngineGo}.New(2, pp.WithThreadName("locked")), func(thread int) {
		if thread == 1 {
			next()
		}
	})
}

func TestKernelsMayPullTheirOwnIteratorsOrReceiveFromAnothers(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		next, stop := iter.Pull(slices.Values(slices.Repeat([]int{10}, pool.Threads())))
		defer stop()
		values := make(chan int)
		go func() {
			defer close(values)
			for value, ok := next(); ok; value, ok = next() {
				values <- value
			}
		}()
		var sum atomic.Int64
		testenv.OnEveryThread(pool, func(int) {
			next, stop := iter.Pull(slices.Values([]int{1, 2}))
			defer stop()
			own, _ := next()
			sum.Add(int64(own + <-values))
		}, pp.DisableDenormals) // this flag locks each goroutine in the loop to its thread
		_, more := <-values
		assert.False(t, more)
		assert.EqualValues(t, 11*pool.Threads(), sum.Load())
	})
}
