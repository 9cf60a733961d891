//go:build amd64 || arm64 || 386 || arm

package pthreadpool_test

import (
	"testing"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestInnerLoopsInheritFlushingOnAnyPool(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, outer *pp.Pool) {
		testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
			middle, inner := engine.New(3), engine.New(2)
			onLast := func(pool *pp.Pool, want bool, then func(), flags ...pp.Flags) {
				testenv.OnEveryThread(pool, func(thread int) {
					if assertFlushing(t, want); thread == pool.Threads()-1 {
						then()
					}
				}, flags...)
			}
			for _, flags := range []pp.Flags{pp.DisableDenormals, 0} { // and the mode does not linger
				want := flags != 0
				onLast(outer, want, func() {
					onLast(middle, want, func() { onLast(inner, want, func() {}) })
				}, flags)
				middle.Compute1D(1, func(int) { onLast(middle, want, func() {}) }, flags)
			}
		})
	})
}
