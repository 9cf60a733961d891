package clib

import (
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// The runtime holds back calls from threads that C created until every package
// is initialised, and does not say when that is. So one thread tries. Until it
// gets through, nothing may wait for such a thread.
var (
	probe    trial
	crossed  = make(chan struct{})
	crossing sync.Once
)

func cross() { crossing.Do(func() { close(crossed) }) }

// probeTime is what the probe usually needs. Waiting for it only saves a look at the
// goroutines, which stops the world.
const probeTime = time.Millisecond

// CallbacksReady is closed once threads that C created can call Go.
func CallbacksReady() <-chan struct{} {
	if !hasCrossed() {
		_ = probe.once(cStartProbe) // if the system has no thread to spare now, the next call tries again
	}
	return crossed
}

func hasCrossed() bool {
	select {
	case <-crossed:
		return true
	default:
		return false
	}
}

// Initializing reports whether CallbacksReady waits for package initialisation.
func Initializing() bool {
	if errUnsupportedBuild != nil || hasCrossed() {
		return false
	}
	ready := CallbacksReady()
	if marks.InsideInit() {
		return true
	}
	select {
	case <-ready:
	case <-time.After(probeTime):
		if !initIsRunning() { // the probe is only slow, as on a busy machine
			cross()
		}
	}
	return !hasCrossed()
}

// CallsHeldBack reports whether a thread of C's, besides the probe, is waiting to call
// Go. It stops the world.
func CallsHeldBack() bool { return waitingCallsFromC() > 1 }
