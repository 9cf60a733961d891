package inference_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
)

// BenchmarkConcurrentRuns gives the cost of one parallel run among many.
func BenchmarkConcurrentRuns(b *testing.B) {
	operators := graphOf(func(_ context.Context, _ string, pool *pthreadpool.Pool) error {
		pool.Compute1D(8, func(int) {})
		runtime.Gosched() // or each run would end before the next began
		return nil
	}, "a", "b", "c", "d", "e", "f", "g", "h", "sum a b c d e f g h")
	session, err := inference.NewSession(inference.Options{Mode: inference.Parallel, InterOpThreads: 4}, operators)
	require.NoError(b, err)
	for _, count := range []int{100, 500, 2000, 8000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				var runs sync.WaitGroup
				for range count {
					runs.Go(func() { assert.NoError(b, session.Run(b.Context())) })
				}
				runs.Wait()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/run")
		})
	}
	require.NoError(b, session.Close())
}
