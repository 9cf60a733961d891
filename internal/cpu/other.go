//go:build !amd64 && !386 && !arm && !arm64

package cpu

// FlushDenormals is the default mode here, since this architecture cannot flush them.
const FlushDenormals FloatMode = 0

const floatModeBits = 0

// Pause does nothing on this architecture.
func Pause() {}

func readFloatMode() FloatMode  { return 0 }
func changeFloatMode(FloatMode) {}
