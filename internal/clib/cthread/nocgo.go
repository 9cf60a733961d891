//go:build !cgo || !unix

package cthread

import "errors"

// Thread does not exist in this build.
type Thread struct{}

// Start always fails in this build.
func Start(func()) (*Thread, error) { return nil, errors.ErrUnsupported }

// Join is never called in this build.
func (*Thread) Join() {}

// CheckRoom cannot tell in this build, and so reports no error.
func CheckRoom(int) error { return nil }

// Initializing is false in this build.
func Initializing() bool { return false }

// RestorePreemption does nothing in this build.
func RestorePreemption() {}

// OpenMPCPUs is empty in this build.
func OpenMPCPUs() []int { return nil }
