// Package bubble keeps pools apart from the bubbles of testing/synctest. A bubble has a fake clock,
// which stands still while any of its goroutines runs. It waits for every goroutine that was started in
// it. Its channels, timers and WaitGroups crash the program if a goroutine outside uses them.
//
// So a pool's own state is created and changed outside any bubble, and a loop that is called in a
// bubble runs on its caller alone.
package bubble

import (
	"testing"
	"time"
)

// Only a test binary can have bubbles, so in other programs Inside never reads the clock.
var possible = testing.Testing()

// Inside reports whether the calling goroutine is in a bubble.
func Inside() bool { return possible && clockIsFake() }

// clockIsFake relies on a bubble's time having no monotonic reading. Round(0) strips that reading, so
// it changes a real time and leaves a fake one as it is.
func clockIsFake() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore the monotonic reading
}
