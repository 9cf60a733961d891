package clib

import "time"

// Find is Load with a given PTHREADPOOL_LIBRARY, and no lasting effect on it.
func Find(setting string) error {
	_, err := find(setting)
	return err
}

// SetUsualNames hides the system's library from a process that has not called Load.
func SetUsualNames(names ...string) { usualNames = names }

// OpenPrivately loads a library as another part of a program might, with RTLD_LOCAL.
func OpenPrivately(path string) error {
	_, err := cOpen(path, false)
	return err
}

// StallProbe acts as if the probe's thread never got a processor.
func StallProbe() { probe.ran = true }

// PutOffStallTimer keeps the timer from firing, in a process that has not set it yet.
func PutOffStallTimer() { stallDelay = time.Hour }

// StopStallTimer reports whether the timer was set.
func StopStallTimer() bool { return stallTimer().Stop() }
