//go:build !cgo || !unix

package stress

import "github.com/pthreadpool/pthreadpool"

// loopFromC runs the same loop from Go, since this build has no C.
func loopFromC(pool *pthreadpool.Pool, items int, kernel func(i int)) {
	pthreadpool.LegacyCompute1D(pool, func(kernel func(int), i int) { kernel(i) }, kernel, items)
}
