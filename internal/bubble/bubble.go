// Package bubble keeps pools apart from the bubbles of testing/synctest. A bubble's
// clock stands still, it waits for every goroutine that it started, and its channels,
// timers and WaitGroups are fatal to any other goroutine. So a pool's own state is made
// and changed outside, and a bubble's loops run on their callers.
package bubble

import (
	"testing"
	"time"
)

// Only a test binary has bubbles, so other programs never read the clock for this.
var possible = testing.Testing()

// Inside reports whether the calling goroutine is in a bubble.
func Inside() bool { return possible && clockIsFake() }

// A bubble's clock has no monotonic reading for Round to strip.
func clockIsFake() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores that reading
}
