// Package cpu holds the few instructions that Go has no words for.
package cpu

import "runtime"

// LineSize keeps data that different threads write apart. It is twice the
// usual cache line, because x86 prefetches lines in pairs and some Arm cores
// have lines this long.
const LineSize = 128

// FloatMode is a thread's floating-point control register.
type FloatMode uint32

// DisableDenormals makes the calling goroutine flush denormal inputs and
// results to zero until it calls Restore on the result. The mode belongs to
// the thread, so the goroutine is locked to it meanwhile. That also keeps the
// runtime from cloning new threads, which would inherit the mode, from this one.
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
