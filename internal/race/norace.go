//go:build !race

// Package race hides a pool's own synchronization from the race detector, which is off in this build.
package race

// Enabled reports whether the race detector is on.
const Enabled = false

// Unseen calls synchronize.
func Unseen(synchronize func()) { synchronize() }
