// Package cpu has the CPU instructions that Go does not expose: the hint for a spin loop, and access to
// the floating-point mode.
package cpu

import "runtime"

// LineSize is the padding that keeps data which different threads write on separate cache lines. It is
// twice the usual line, because x86 prefetches lines in pairs and some Arm cores have lines this long.
const LineSize = 128

// FloatMode is a thread's floating-point control register.
type FloatMode uint32

// DisableDenormals makes the calling goroutine flush denormal inputs and results to zero until it calls
// Restore on the result. The mode belongs to the thread, so the goroutine is locked to its thread
// meanwhile. The lock also keeps the runtime from creating new threads from this thread, which would
// inherit its mode.
func DisableDenormals() FloatMode {
	runtime.LockOSThread()
	saved := floatMode()
	setFloatMode(saved | flushBits | optionalFlushBits)
	return saved
}

// Restore undoes DisableDenormals.
func (saved FloatMode) Restore() {
	setFloatMode(saved)
	runtime.UnlockOSThread()
}

// FlushesDenormals reports whether the calling thread is in the mode that
// DisableDenormals sets. It costs one read of the control register, and is
// false where denormals cannot be disabled.
func FlushesDenormals() bool {
	return flushBits != 0 && floatMode()&flushBits == flushBits
}
