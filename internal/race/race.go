//go:build race

// Package race hides a pool's own synchronization from the race detector, which would otherwise take
// it as ordering the kernels, and miss their races.
package race

import "runtime"

// Enabled reports whether the race detector is on.
const Enabled = true

// Unseen calls synchronize, and hides from the race detector any happens-before order that the call creates.
func Unseen(synchronize func()) {
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	synchronize()
}
