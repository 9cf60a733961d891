package cpu

// FPCR's flush-to-zero bits: FZ, and FZ16 for half precision, which cores
// without that format ignore.
const flushBits = 1<<24 | 1<<19

// Pause tells the CPU that the caller is spinning. It is no preemption point.
func Pause()

func floatMode() FloatMode
func setFloatMode(mode FloatMode)
