//go:build cgo && unix

package cthread

import "time"

// LoseReadinessThread acts as if the readiness thread had started, but never got a processor.
func LoseReadinessThread() { readinessThread.done = true }

// PutOffStallTimer keeps the timer from firing, in a process that has not set it yet.
func PutOffStallTimer() { stallDelay = time.Hour }

// StopStallTimer reports whether the timer was set.
func StopStallTimer() bool { return stallTimer().Stop() }
