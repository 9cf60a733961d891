package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pthreadpool/pthreadpool/examples/bench/contend"
	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

// serviceRequests is how many times the loops run in one operation of a service:
// enough to span many of Go's 10 ms time slices.
const serviceRequests = 96

// serveAsChild is the far end of a process.
func serveAsChild(name string, threads, busy, callers int) error {
	requests := bufio.NewReader(os.Stdin)
	loops, err := work.Read(requests)
	if err != nil {
		return err
	}
	c, err := contend.New(name, contend.Setting{Loops: loops, Threads: threads})
	if errors.Is(err, contend.ErrLacking) {
		fmt.Println(err)
		return nil
	} else if err != nil {
		return err
	}
	fmt.Println("ready", checksumOf(c))

	for range busy {
		go func() {
			for {
				work.Step()
			}
		}()
	}
	for {
		var request string
		var budget, idle, leastBatch time.Duration
		if _, err := fmt.Fscanln(requests, &request, &budget, &idle, &leastBatch); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r reading
		switch {
		case request == "rest":
			r = cpuAtRest(c.Run, budget, idle)
		case callers > 0:
			r = timeService(c.Run, callers, budget)
		default:
			r = timeSlice(c.Run, budget, idle, leastBatch)
		}
		fmt.Println(r.median, r.p99, r.allocations)
	}
}

func checksumOf(c contend.Contender) uint64 {
	var sum atomic.Uint64
	work.Checksum = &sum
	c.Run()
	work.Checksum = nil
	return sum.Load()
}

var samples = make([]float64, 0, 1<<16)

// timeSlice warms up for its budget, while it finds a batch that is long enough
// for the clock, and then takes samples for as long. They are nanoseconds for one run.
func timeSlice(run func(), budget, idle, leastBatch time.Duration) reading {
	batch := 1
	timeBatch := func() time.Duration {
		start := time.Now()
		for range batch {
			run()
		}
		return time.Since(start)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before) // before the warm-up, since it stops the world
	runs := 0
	for start := time.Now(); time.Since(start) < budget; {
		if runs += batch; timeBatch() < leastBatch {
			batch *= 2
		}
	}
	samples = samples[:0]
	for start := time.Now(); time.Since(start) < budget; runs += batch {
		time.Sleep(idle)
		samples = append(samples, float64(timeBatch())/float64(batch))
	}
	runtime.ReadMemStats(&after)
	return reading{quantile(samples, 50), quantile(samples, 99), float64(after.Mallocs-before.Mallocs) / float64(runs)}
}

func quantile(values []float64, percent int) float64 {
	slices.Sort(values)
	return values[len(values)*percent/100]
}

// timeService has callers share the requests. Its p99 is how late a bystander
// wakes from naps of a millisecond meanwhile.
func timeService(run func(), callers int, budget time.Duration) reading {
	var done atomic.Bool
	var lateness []float64
	var bystander sync.WaitGroup
	bystander.Go(func() {
		for len(lateness) == 0 || !done.Load() {
			start := time.Now()
			time.Sleep(time.Millisecond)
			lateness = append(lateness, float64(time.Since(start)-time.Millisecond))
		}
	})
	r := timeSlice(func() {
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				for range serviceRequests / callers {
					run()
				}
			})
		}
		group.Wait()
	}, budget, 0, 0)
	done.Store(true)
	bystander.Wait()
	return reading{median: r.median, p99: quantile(lateness, 99)}
}

func cpuAtRest(run func(), budget, rest time.Duration) reading {
	// The kernel's account of a running thread lags by a tick, so the count
	// starts while all sleep, and includes the loops themselves.
	time.Sleep(rest / 3)
	before := cpuTime()
	for start := time.Now(); time.Since(start) < budget; {
		run()
	}
	time.Sleep(rest)
	return reading{median: float64(cpuTime() - before)}
}

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return usage.Utime.Nano() + usage.Stime.Nano()
}
