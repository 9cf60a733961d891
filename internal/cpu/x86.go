//go:build amd64 || 386

package cpu

// A mode has bits of two registers, MXCSR and the x87 control word, each at the position that it has in its
// register. C's fesetround sets both, since the x87 unit computes C's long double, and on 386 all of C's
// floating-point arithmetic.
const (
	// FlushDenormals is the mode that flushes denormal inputs and results to zero.
	FlushDenormals FloatMode = 1<<15 | 1<<6

	sseBits       = FlushDenormals | 3<<13 // of MXCSR, with its rounding
	x87Bits       = 3 << 10                // the rounding of the x87 control word
	floatModeBits = sseBits | x87Bits
)

// Pause tells the CPU that the caller is spinning. Go cannot preempt a goroutine inside it.
func Pause()

func readFloatMode() FloatMode { return readMXCSR()&sseBits | FloatMode(readX87())&x87Bits }

// changeFloatMode inverts the given bits of the mode.
func changeFloatMode(bits FloatMode) {
	if bits&sseBits != 0 {
		writeMXCSR(readMXCSR() ^ bits&sseBits)
	}
	if bits&x87Bits != 0 {
		writeX87(readX87() ^ uint16(bits&x87Bits))
	}
}

func readMXCSR() FloatMode
func writeMXCSR(value FloatMode)
func readX87() uint16
func writeX87(value uint16)
