package cpu

const (
	flushBits         = 1 << 24 // FPCR's FZ
	optionalFlushBits = 1 << 19 // FZ16, which stays 0 on cores without half precision
)

// Pause tells the CPU that the caller is spinning. Go cannot preempt a goroutine inside it.
func Pause()

func floatMode() FloatMode
func setFloatMode(mode FloatMode)
