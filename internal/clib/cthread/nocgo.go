//go:build !cgo || !unix

package cthread

// CheckRoom cannot tell in this build, and so reports no error.
func CheckRoom(int) error { return nil }

// Initializing is false in this build.
func Initializing() bool { return false }

// RestorePreemption does nothing in this build.
func RestorePreemption() {}

// OpenMPCPUs is empty in this build.
func OpenMPCPUs() []int { return nil }
