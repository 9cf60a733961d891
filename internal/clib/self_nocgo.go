//go:build !cgo || !unix

package clib

// CurrentThread is 0 in a build that C cannot call.
func CurrentThread() uintptr { return 0 }
