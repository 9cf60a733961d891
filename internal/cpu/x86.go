//go:build amd64 || 386

package cpu

const (
	flushBits         = 1<<15 | 1<<6 // MXCSR's flush-to-zero and denormals-are-zero
	optionalFlushBits = 0
)

// Pause tells the CPU that the caller is spinning. Go cannot preempt a goroutine inside it.
func Pause()

func floatMode() FloatMode
func setFloatMode(mode FloatMode)
