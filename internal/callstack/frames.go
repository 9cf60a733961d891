//go:build amd64 || arm64

package callstack

// followFrames follows the goroutine's frame pointers outwards until it meets
// the return address wanted, and returns the last address that it read. It reads
// nothing outside the goroutine's stack, so a broken chain only ends it early.
func followFrames(wanted uintptr) (last uintptr)
