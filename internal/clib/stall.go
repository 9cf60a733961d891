package clib

import (
	"math"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// Go 1.26 can miss a thread that goes back to C just as the runtime stops the world. It
// then waits for that thread's processor until some timer is due, or for a minute. So a
// timer is due soon after any of C's threads may have left Go for long.
var stallTimer = time.AfterFunc(math.MaxInt64, func() {})

// boundStall's delay outlasts the 20 ms after which the runtime takes such a processor back.
func boundStall() {
	if !bubble.Inside() { // whose clock would set the timer decades ahead
		stallTimer.Reset(50 * time.Millisecond)
	}
}
