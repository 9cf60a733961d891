package cthread

import (
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// stallDelay is longer than the 20 ms after which the runtime takes back the processor of a thread in C.
var stallDelay = 50 * time.Millisecond

// stallTimer is made at its first use, since Go reports no deadlock while any timer is set.
var stallTimer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(stallDelay, func() {}) })

// BoundStall must be called whenever a thread that C created may leave Go for a long time.
// Go 1.26 can miss a thread that goes back to C just as the runtime stops the world. It then
// waits for that thread's processor until some timer is due, or for a minute. So this sets a
// timer that is due soon and does nothing.
func BoundStall() {
	if !bubble.Inside() { // a synctest bubble's clock would set the timer decades ahead
		stallTimer().Reset(stallDelay)
	}
}
