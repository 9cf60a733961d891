package clib

import (
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// The runtime holds back calls from threads that C created until every package
// is initialised, and does not say when that is. So one thread tries. Until it
// gets through, nothing may wait for such a thread.
var probe = struct {
	crossed chan struct{}

	mu      sync.Mutex
	started time.Time
}{crossed: make(chan struct{})}

// probePatience is how long the probe may take before a goroutine that an init
// function started, and may be waiting for, concludes that it is held back.
const probePatience = 250 * time.Millisecond

func startProbe() (started time.Time, err error) {
	probe.mu.Lock()
	defer probe.mu.Unlock()
	if probe.started.IsZero() {
		if err := cStartProbe(); err != nil {
			return time.Time{}, err
		}
		probe.started = time.Now()
	}
	return probe.started, nil
}

// CallbacksReady is closed once threads that C created can call Go.
func CallbacksReady() <-chan struct{} {
	if !probeCrossed() {
		_, _ = startProbe() // if the system has no thread to spare now, the next call tries again
	}
	return probe.crossed
}

func probeCrossed() bool {
	select {
	case <-probe.crossed:
		return true
	default:
		return false
	}
}

// Initializing reports whether CallbacksReady waits for package initialisation.
func Initializing() bool {
	if errUnsupportedBuild != nil || probeCrossed() {
		return false
	}
	started, err := startProbe()
	if err != nil || marks.InsideInit() {
		return true
	}
	select {
	case <-probe.crossed:
	case <-time.After(probePatience - time.Since(started)):
	}
	return !probeCrossed()
}
