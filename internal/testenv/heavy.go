package testenv

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// AssertHeavyItemsSpread runs loops in which a few adjacent items are slow, and fails unless two
// slow items run at the same time. The loop function must call item once for each of n items, on a
// pool of two threads.
func AssertHeavyItemsSpread(t *testing.T, loop func(n int, item func(i int))) {
	t.Helper()
	for _, c := range []struct{ n, from, heavy int }{
		{200, 20, 8}, {200, 61, 8}, {200, 130, 8}, {100_000, 3000, 64}, {100_000, 71_000, 64},
	} {
		var running, ran atomic.Int32
		overlapped := make(chan struct{})
		noteOverlap := sync.OnceFunc(func() { close(overlapped) })
		loop(c.n, func(i int) {
			if i < c.from || i >= c.from+c.heavy {
				return
			}
			ran.Add(1)
			defer running.Add(-1)
			if running.Add(1) == 2 {
				noteOverlap()
			}
			// A heavy item is slow only until two have overlapped. That should happen soon after
			// the first one ends, so few of these waits run out.
			select {
			case <-overlapped:
			case <-time.After(waitOf(ran.Load())):
			}
		})
		assert.EqualValues(t, c.heavy, ran.Load())
		select {
		case <-overlapped:
		default:
			assert.Fail(t, "the heavy items ran one after another", "%+v", c)
		}
	}
}

// waitOf returns how long the nth heavy item waits for another to start. The wait grows with n, so
// that the test usually passes quickly, but a very slow machine still has seconds to start a
// worker.
func waitOf(heavyItem int32) time.Duration {
	return min(time.Millisecond<<min(2*heavyItem, 12), time.Second)
}
