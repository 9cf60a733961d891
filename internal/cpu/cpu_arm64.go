package cpu

// A mode has bits of FPCR.
const (
	// FlushDenormals is the mode that flushes denormal inputs and results to zero. Its second bit is for
	// half precision, and stays 0 on cores without that.
	FlushDenormals FloatMode = 1<<24 | 1<<19

	floatModeBits = FlushDenormals | 3<<22 // with the rounding
)

// Pause tells the CPU that the caller is spinning. Go cannot preempt a goroutine inside it.
func Pause()

// changeFloatMode inverts the given bits of the mode.
func changeFloatMode(bits FloatMode) {
	if bits != 0 {
		writeFPCR(readFloatMode() ^ bits)
	}
}

func readFloatMode() FloatMode
func writeFPCR(value FloatMode)
