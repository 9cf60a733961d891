package policy

import (
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// This file estimates how many of Go's processors the program uses for anything but workers.

const (
	// A caller takes a reading for each readingInterval that it has spent in loops that lacked a worker.
	// A reading takes 0.2 µs, or 2 µs from a cold cache.
	readingInterval = 300 * time.Microsecond

	// The estimate is the highest of this many readings. It must rise at once: a worker that holds a
	// processor keeps other goroutines from starting, and so hides the load from most readings.
	keptReadings = 3

	// For this long after a worker was woken, gave way or fell asleep, Go may count a processor as running
	// although it is only switching to or from that worker.
	handoverTime = 250 * time.Microsecond

	// An estimate that has had no reading for this long says nothing about the present.
	staleAfter = 5 * time.Millisecond
)

// load serves all pools.
var load loadEstimate

type loadEstimate struct {
	_         [cpu.LineSize]byte
	taken     atomic.Int32 // the estimate, which counts the callers
	saturated atomic.Bool  // taken leaves no processor for a worker

	_              [cpu.LineSize]byte
	nextReading    atomic.Int64 // the earliest time for the next reading
	firstHandover  atomic.Int64 // the time of the first of those in handovers
	lastHandover   atomic.Int64
	handovers      atomic.Int32
	runningWorkers atomic.Int32 // of all pools; not those that sleep, give way or have yet to come

	mu       sync.Mutex // guards the rest
	readings [keptReadings]int32
	samples  [3]metrics.Sample
	_        [cpu.LineSize]byte
}

// Saturated reports whether the program keeps all its processors busy without any worker.
func Saturated() bool { return load.saturated.Load() }

// freeProcessors is how many processors the workers of all pools may spin on.
func (l *loadEstimate) freeProcessors() int {
	return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) - max(int(l.taken.Load()), 1)
}

// hasIdleProcessor reports whether some processor is free to run all the timers and poll the network. That of a worker
// which gives way is not: it runs only its own timers.
func (l *loadEstimate) hasIdleProcessor() bool {
	workers := l.runningWorkers.Load() + givingWay.workers.Load()
	return int(max(l.taken.Load(), 1)+workers) < runtime.GOMAXPROCS(0)
}

// noteHandover may lose a count if threads race, which only makes one reading less exact.
func (l *loadEstimate) noteHandover(clock time.Duration) {
	if clock-time.Duration(l.firstHandover.Load()) >= handoverTime {
		l.firstHandover.Store(int64(clock))
		l.handovers.Store(0)
	}
	l.handovers.Add(1)
	l.lastHandover.Store(int64(clock))
}

// recentHandovers is about how many there have been within handoverTime.
func (l *loadEstimate) recentHandovers(clock time.Duration) int {
	if clock-time.Duration(l.lastHandover.Load()) >= handoverTime {
		return 0
	}
	return int(l.handovers.Load())
}

// warmUp takes a reading and drops it. A process's first reading allocates, which a loop must not.
func (l *loadEstimate) warmUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.countGoroutines()
}

// update takes a reading, unless another caller has just done so.
func (l *loadEstimate) update(clock time.Duration, p *Pool) {
	if int64(clock) < l.nextReading.Load() || !l.mu.TryLock() {
		return
	}
	defer l.mu.Unlock()
	reading := l.read(clock, p.countCallers())
	copy(l.readings[1:], l.readings[:])
	l.readings[0] = int32(reading)
	l.publish()
	// A reading holds the Go scheduler's lock while it visits every processor, so readings are kept to 2% of
	// the time. One that seems to take very long was preempted.
	took := Now() - clock
	l.nextReading.Store(int64(clock + min(max(50*took, readingInterval/2), time.Millisecond)))
}

func (l *loadEstimate) forgetIfStale(clock time.Duration) {
	isStale := (l.taken.Load() > 1 || l.saturated.Load()) && clock-time.Duration(l.nextReading.Load()) > staleAfter
	if isStale && l.mu.TryLock() {
		defer l.mu.Unlock()
		clear(l.readings[:])
		l.publish()
	}
}

// publish writes only what has changed, since spinning workers keep reading that cache line.
func (l *loadEstimate) publish() {
	taken := slices.Max(l.readings[:])
	saturated := int(taken) >= runtime.GOMAXPROCS(0)
	if taken != l.taken.Load() || saturated != l.saturated.Load() {
		l.taken.Store(taken)
		l.saturated.Store(saturated)
	}
}

// read counts the processors that run anything but a worker. It leaves out the goroutines that are only
// runnable: most of those have a few microseconds of work, such as the one that net/http starts for each request.
func (l *loadEstimate) read(clock time.Duration, callersInLoops int) int {
	g, known := l.countGoroutines()
	if !known {
		return callersInLoops
	}
	// A processor that seems to run may be in a handover. Like one outside Go, it counts only if a caller may have it.
	handovers := l.recentHandovers(clock)
	g.running = max(g.running-int(l.runningWorkers.Load())-handovers, 1)
	g.outsideGo += handovers
	return g.processorsTaken(callersInLoops)
}

// countRunnable counts the goroutines that are waiting for a processor.
func (l *loadEstimate) countRunnable() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	g, _ := l.countGoroutines()
	return g.runnable
}

// goroutines are counts by state. OutsideGo is in C or in a system call.
type goroutines struct{ running, runnable, outsideGo int }

// countGoroutines needs mu. Go 1.25 lacks these metrics.
func (l *loadEstimate) countGoroutines() (g goroutines, known bool) {
	running, runnable, outsideGo := &l.samples[0], &l.samples[1], &l.samples[2]
	running.Name = "/sched/goroutines/running:goroutines"
	runnable.Name = "/sched/goroutines/runnable:goroutines"
	outsideGo.Name = "/sched/goroutines/not-in-go:goroutines"
	metrics.Read(l.samples[:])
	if running.Value.Kind() != metrics.KindUint64 {
		return g, false
	}
	return goroutines{int(running.Value.Uint64()), int(runnable.Value.Uint64()), int(outsideGo.Value.Uint64())}, true
}

// processorsTaken allows for goroutines that compute in C. Go counts them together with those that are blocked
// in a system call, which take no CPU. So goroutines outside Go raise the result only up to the number of
// callers in loops.
func (g goroutines) processorsTaken(callersInLoops int) int {
	return max(g.running, min(g.running+g.outsideGo, callersInLoops))
}
