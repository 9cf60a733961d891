//go:build !amd64 && !386 && !arm && !arm64

package cpu

// Denormals cannot be disabled on this architecture.
const flushBits, optionalFlushBits = 0, 0

// Pause does nothing on this architecture.
func Pause() {}

func floatMode() FloatMode   { return 0 }
func setFloatMode(FloatMode) {}
