package clib

import (
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// stallDelay outlasts the 20 ms after which the runtime takes back the processor of a thread in C.
var stallDelay = 50 * time.Millisecond

// stallTimer is made at its first use, since Go reports no deadlock while any timer is set.
var stallTimer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(stallDelay, func() {}) })

// Go 1.26 can miss a thread that goes back to C just as the runtime stops the world. It
// then waits for that thread's processor until some timer is due, or for a minute. So a
// timer is due soon after any of C's threads may have left Go for long.
func boundStall() {
	if !bubble.Inside() { // whose clock would set the timer decades ahead
		stallTimer().Reset(stallDelay)
	}
}
