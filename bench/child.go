package main

import (
	"bufio"
	"encoding/json"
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

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/bench/work"
)

// serveAsChild is the main function of a contender's process. The comment on type process describes
// the requests that it answers.
func serveAsChild(name string) error {
	var c benchCase
	requests := bufio.NewReader(os.Stdin)
	line, errRead := requests.ReadBytes('\n')
	constants, errMap := work.Map(os.NewFile(3, "constants"))
	if err := errors.Join(errRead, errMap, json.Unmarshal(line, &c)); err != nil {
		return err
	}
	contender, err := contend.New(name, c.Job, constants)
	if errors.Is(err, contend.ErrLacking) {
		fmt.Println(err)
		return nil
	} else if err != nil {
		return err
	}
	contender.Run()
	timeSlice, err := c.sliceTimer(contender)
	if err != nil {
		return err
	}
	fmt.Println("ready")

	for {
		var request string
		var s slice
		_, err := fmt.Fscanln(requests, &request, &s.warmUp, &s.budget, &s.idle, &s.leastBatch)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if request == "check" {
			output := contender.Check()
			fmt.Println(output.Checksum, output.Digest)
			continue
		}
		// A long run needs no warm-up run, but Go's monitor thread still needs that time to
		// settle after the process has been stopped.
		if request == "once" {
			keepBusy(time.Now().Add(s.warmUp))
			s.warmUp = 0
		}
		r, err := timeSlice(s)
		if err != nil {
			return err
		}
		fmt.Println(r.time, r.p99, r.allocations, r.cpuTime)
	}
}

// sliceTimer returns the function that measures a slice of the case.
func (c *benchCase) sliceTimer(contender contend.Contender) (func(slice) (reading, error), error) {
	switch c.Measure {
	case restingCPU:
		return func(s slice) (reading, error) { return cpuAtRest(contender.Run, s), nil }, nil
	case requestsServed:
		return startService(contender.Requests).time, nil
	case timerDelay:
		return func(s slice) (reading, error) { return probe(sleepProbe).time(contender.Requests, s) }, nil
	case echoDelay:
		echo, err := newEchoProbe()
		return func(s slice) (reading, error) { return echo.time(contender.Requests, s) }, err
	case readDelay:
		read, err := newReadProbe(c.TimeSender)
		return func(s slice) (reading, error) { return read.time(contender.Requests, s) }, err
	}
	return func(s slice) (reading, error) {
		defer c.Beside.start()()
		return s.time(contender.Run, c.Measure == meanTime), nil
	}, nil
}

func keepBusy(until time.Time) {
	for time.Now().Before(until) {
	}
}

var samples = make([]float64, 0, 1<<16)

// time measures run for one slice. During the warm-up, it finds how many runs make a batch that is
// long enough to time. Then it times batches. Each sample is the nanoseconds of one run.
func (s slice) time(run func(), mean bool) reading {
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
	for start := time.Now(); time.Since(start) < s.warmUp; {
		runs += batch
		time.Sleep(s.idle)
		if timeBatch() < s.leastBatch {
			batch *= 2
		}
	}
	samples = samples[:0]
	start, cpuBefore := time.Now(), cpuTime()
	for ; len(samples) == 0 || time.Since(start) < s.budget; runs += batch {
		time.Sleep(s.idle)
		samples = append(samples, float64(timeBatch())/float64(batch))
	}
	elapsed, cpuUsed := time.Since(start), cpuTime()-cpuBefore
	runtime.ReadMemStats(&after)
	r := reading{time: quantile(samples, 50), p99: quantile(samples, 99), allocations: float64(after.Mallocs-before.Mallocs) / float64(runs)}
	r.cpuTime = float64(cpuUsed) / float64(len(samples)*batch)
	if mean {
		r.time = float64(elapsed) / float64(len(samples)*batch)
	}
	return r
}

func quantile(values []float64, percent int) float64 {
	slices.Sort(values)
	return values[len(values)*percent/100]
}

// everyMillisecond calls tick once a millisecond, on a new goroutine. If that goroutine is kept
// waiting, it makes up the missed ticks, so a contender gains nothing by starving it.
func everyMillisecond(tick func()) (stop func()) {
	var end atomic.Pointer[time.Time]
	var group sync.WaitGroup
	due := time.Now()
	group.Go(func() {
		for last := (*time.Time)(nil); last == nil || due.Before(*last); due, last = due.Add(time.Millisecond), end.Load() {
			time.Sleep(time.Until(due))
			tick()
		}
	})
	return func() {
		now := time.Now()
		end.Store(&now)
		group.Wait()
	}
}

var live [1 << 14]*[256]byte

// start starts the neighbour, if it is one that runs in the contender's process.
func (n neighbour) start() (stop func()) {
	if n != allocating {
		return func() {}
	}
	next := 0
	return everyMillisecond(func() { // 256 MB a second, of which 4 MB stay live
		for range 1000 {
			live[next], next = new([256]byte), (next+1)%len(live)
		}
	})
}

func startBusyGoroutines(count int) (stop func()) {
	var done atomic.Bool
	var group sync.WaitGroup
	for range count {
		group.Go(func() {
			for !done.Load() { //nolint:revive // being busy is its job
			}
		})
	}
	return func() { done.Store(true); group.Wait() }
}

func cpuAtRest(run func(), s slice) reading {
	// The operating system's count of a running thread's CPU time lags by up to a tick. So the
	// measurement starts while all threads sleep, and therefore includes the loops themselves.
	time.Sleep(s.idle / 3)
	before := cpuTime()
	for start := time.Now(); time.Since(start) < s.budget; {
		run()
	}
	time.Sleep(s.idle)
	return reading{time: float64(cpuTime() - before)}
}

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return usage.Utime.Nano() + usage.Stime.Nano()
}
