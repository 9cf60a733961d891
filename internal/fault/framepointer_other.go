//go:build !amd64 && !arm64

package fault

// callAtEndOfFrameChain only calls f, since Go follows no frame pointers on this architecture.
func callAtEndOfFrameChain(f func()) { f() }
