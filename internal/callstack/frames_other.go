//go:build !amd64 && !arm64

package callstack

// Go keeps no frame pointers on this architecture.
func followFrames(uintptr) (last uintptr) { return 0 }
