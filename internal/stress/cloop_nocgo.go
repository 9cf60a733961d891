//go:build !cgo || !unix

package stress

import "github.com/pthreadpool/pthreadpool"

// This build has no C, so these functions start the same kinds of loop from Go.

func legacyLoopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	pthreadpool.LegacyCompute1D(pool, func(kernel func(int), i int) { kernel(i) }, kernel, items)
}

func concurrentLoopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	pool.Compute1D(items, kernel)
}
