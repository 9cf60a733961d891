//go:build !windows

package profile

import "time"

var epoch = time.Now()

// now reads only the monotonic clock. That is cheaper than time.Now, which reads the wall clock too.
func now() time.Duration { return time.Since(epoch) }
