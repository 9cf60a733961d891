//go:build amd64 || arm64

package fault

// callAtEndOfFrameChain calls f with a frame pointer of 0. An unwinder that follows frame pointers
// from inside f therefore stops here. Ordinary stack traces do not use them, and are complete.
//
//go:noescape
func callAtEndOfFrameChain(f func())

// call lets the assembly call a closure without knowing how Go lays one out.
func call(f func()) { f() } //nolint:unused // the assembly uses it
