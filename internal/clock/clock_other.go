//go:build !windows

package clock

import "time"

var start = time.Now()

// Now returns the time since the program began. It reads only the monotonic clock, which is cheaper than time.Now.
func Now() time.Duration { return time.Since(start) }
