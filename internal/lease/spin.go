package lease

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// SpinUntil spins briefly until left is closed, and reports whether it was. Workers that were
// spinning leave Go within microseconds, far sooner than a goroutine that slept on left would wake.
func SpinUntil(left <-chan struct{}) bool {
	stillOpen := func() bool {
		select {
		case <-left:
			return false
		default:
			return true
		}
	}
	return policy.SpinWhile(stillOpen, 20*time.Microsecond)
}
