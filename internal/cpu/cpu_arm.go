package cpu

import "golang.org/x/sys/cpu"

const (
	flushBits         = 1 << 24 // FPSCR's FZ
	optionalFlushBits = 0
)

// Pause does nothing on this architecture: ARMv5 has no YIELD.
func Pause() {}

// floatMode checks for the register first, because a softfloat program, which GOARM=5 builds by
// default, may run on a core that has no FPSCR. Where the core has one, the mode affects the program's
// C and assembly, but not Go's emulated arithmetic.
func floatMode() FloatMode {
	if !cpu.ARM.HasVFP {
		return 0
	}
	return readFPSCR()
}

func setFloatMode(mode FloatMode) {
	if cpu.ARM.HasVFP {
		writeFPSCR(mode)
	}
}

func readFPSCR() FloatMode
func writeFPSCR(mode FloatMode)
