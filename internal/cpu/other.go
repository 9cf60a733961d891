//go:build !amd64 && !386 && !arm && !arm64

package cpu

// This architecture keeps its denormals.
const flushBits, optionalFlushBits = 0, 0

// Pause does nothing on this architecture.
func Pause() {}

func floatMode() FloatMode   { return 0 }
func setFloatMode(FloatMode) {}
