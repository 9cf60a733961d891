package cpu

import "runtime"

// FloatMode is the settings of a thread that change the results of floating-point arithmetic: how it
// rounds, and whether it flushes denormals. The zero value is the mode that Go code expects.
// floatmode.h gives C the same values.
//
// A new thread inherits its creator's mode, and Go may create a thread from any goroutine that is not
// locked to its own. So Go code may run in another mode only while it is locked.
type FloatMode uint32

// CurrentFloatMode returns the calling thread's mode. It is always 0 on architectures other than
// amd64, 386, arm64 and arm.
func CurrentFloatMode() FloatMode { return readFloatMode() & floatModeBits }

// SavedFloatMode is what Restore needs in order to undo SetFloatMode.
type SavedFloatMode struct{ mode FloatMode }

// SetFloatMode puts the calling goroutine in a mode, and locks it to its thread, until it calls
// Restore on the result.
func SetFloatMode(mode FloatMode) SavedFloatMode {
	runtime.LockOSThread()
	saved := CurrentFloatMode()
	changeFloatMode(saved ^ mode)
	return SavedFloatMode{saved}
}

// Restore undoes SetFloatMode.
func (saved SavedFloatMode) Restore() {
	changeFloatMode(CurrentFloatMode() ^ saved.mode)
	runtime.UnlockOSThread()
}
