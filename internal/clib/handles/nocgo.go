//go:build !cgo || !unix

// Package handles gives out the addresses by which C code names a Go pool. This build has none.
package handles

import "unsafe" // for the signature of the build with cgo

// Is is always false in this build.
func Is(unsafe.Pointer) bool { return false }
