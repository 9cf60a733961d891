package cpu

import "golang.org/x/sys/cpu"

// A mode has bits of FPSCR.
const (
	// FlushDenormals is the mode that flushes denormal inputs and results to zero.
	FlushDenormals FloatMode = 1 << 24

	floatModeBits = FlushDenormals | 3<<22 // with the rounding
)

// Pause does nothing on this architecture: ARMv5 has no YIELD.
func Pause() {}

// readFloatMode checks for the register first, because a softfloat program, which GOARM=5 builds by
// default, may run on a core that has no FPSCR. Where the core has one, the mode affects the program's
// C and assembly, but not Go's emulated arithmetic.
func readFloatMode() FloatMode {
	if !cpu.ARM.HasVFP {
		return 0
	}
	return readFPSCR()
}

// changeFloatMode inverts the given bits of the mode.
func changeFloatMode(bits FloatMode) {
	if bits != 0 && cpu.ARM.HasVFP {
		writeFPSCR(readFPSCR() ^ bits)
	}
}

func readFPSCR() FloatMode
func writeFPSCR(value FloatMode)
