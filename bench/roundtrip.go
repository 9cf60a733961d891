package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// mailbox is a counter that two threads increment alternately. It has a cache line of its own.
type mailbox struct {
	_      [cpu.LineSize]byte
	word   atomic.Int64
	_      [cpu.LineSize]byte
	closed atomic.Bool
}

// timeRoundTrip returns how many nanoseconds it takes for another thread to see a write to memory,
// and for this thread to see its answer. It returns 0 if the two threads never ran at the same
// time.
func timeRoundTrip() float64 {
	if min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) < 2 {
		return 0
	}
	// While a contender's process is still stopping, the operating system may put both threads on
	// one CPU. So this tries a few times.
	for range 4 {
		time.Sleep(100 * us)
		trip := tryRoundTrips()
		if trip > 0 {
			return trip
		}
	}
	return 0
}

func tryRoundTrips() float64 {
	const batches, trips, patience = 15, 32, 2 * time.Millisecond
	var box mailbox
	var group sync.WaitGroup
	group.Go(box.echo)
	defer group.Wait()
	defer box.closed.Store(true)

	// The median leaves out the first batch, which waits for the other thread to wake.
	var times series
	deadline := time.Now().Add(patience)
	for range batches {
		start := time.Now()
		for range trips {
			if !box.sendAndWait(deadline) {
				return 0
			}
		}
		times = append(times, float64(time.Since(start))/trips)
	}
	return times.median()
}

// echo answers each odd count with the next even one. Neither thread uses a pause instruction as it
// spins, since on some CPUs a pause takes as long as the round trip.
func (m *mailbox) echo() {
	for !m.closed.Load() {
		count := m.word.Load()
		if count%2 == 1 {
			m.word.Store(count + 1)
		}
	}
}

// sendAndWait reports whether the answer came before the deadline.
func (m *mailbox) sendAndWait(deadline time.Time) bool {
	const spinsPerClockRead = 1 << 14
	sent := m.word.Add(1)
	for spins := 1; m.word.Load() == sent; spins++ {
		if spins%spinsPerClockRead == 0 && time.Now().After(deadline) {
			return false
		}
	}
	return true
}
