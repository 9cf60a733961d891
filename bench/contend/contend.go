// Package contend has the contenders that run in a Go process.
package contend

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/bench/work"
)

// ErrLacking marks a contender that this machine or build cannot run.
var ErrLacking = errors.New("lacking")

// Job is what a contender is asked to run, and on how many threads.
type Job struct {
	Requests [][]work.Loop // each is a series of loops that does not depend on the others
	Overlap  Overlap
	Sort     int // if not 0, the job is to sort this many values
	Threads  int
	SameBits bool // every contender must write exactly the same outputs
}

// Overlap says how a job's requests run together.
type Overlap int

// The kinds of Overlap.
const (
	Nested  Overlap = iota + 1 // as the tiles of an outer loop
	Callers                    // each on a goroutine of its own
)

// Contender is ready to be timed.
type Contender struct {
	Run      func()   // runs the whole job
	Requests []func() // each runs one of the job's requests
	Close    func()
	kernels  []work.Kernels
	sameBits bool
}

// runner is one way to run loops.
type runner struct {
	prepare func(loops []work.Kernels) (run func())
	outer   func(n int, kernel func(i int)) // runs a loop that has loops inside it; nil if the contender cannot
	fork    func(left, right func())        // runs the two halves of a quicksort
	close   func()
}

// nameParts is a contender's name, split at its slashes: the kind, and then any variants.
type nameParts []string

func (n nameParts) has(part string) bool { return slices.Contains(n, part) }

// New starts the contender of that name.
func New(name string, job Job, constants []float32) (c Contender, err error) {
	c.kernels, err = work.Bind(slices.Concat(job.Requests...), constants)
	if err != nil {
		return c, err
	}
	r, err := newRunner(strings.Split(name, "/"), job, c.kernels)
	if err != nil {
		return c, err
	}
	rest := c.kernels
	for _, loops := range job.Requests {
		c.Requests, rest = append(c.Requests, r.prepare(rest[:len(loops)])), rest[len(loops):]
	}
	requests := c.Requests
	request := func(n int) { requests[n]() }
	c.Close, c.sameBits = r.close, job.SameBits
	switch {
	case job.Sort > 0:
		values := make([]float32, job.Sort)
		c.kernels = []work.Kernels{{Out: values}}
		c.Run = func() {
			copy(values, constants)
			work.Quicksort(values, r.fork)
		}
	case job.Overlap == Callers:
		c.Run = func() { goEach(len(requests), request) }
	case job.Overlap == Nested && r.outer != nil:
		c.Run = func() { r.outer(len(requests), request) }
	case len(requests) > 1:
		c.Run = func() {
			for _, run := range requests {
				run()
			}
		}
	default:
		c.Run = requests[0]
	}
	return c, nil
}

func newRunner(name nameParts, job Job, kernels []work.Kernels) (runner, error) {
	operators, err := newOperators(kernels)
	if err != nil {
		return runner{}, err
	}
	switch name[0] {
	case "serial":
		return serial(operators), nil
	case "ours":
		return ours(name, job, operators)
	case "cpool":
		return allInC(job.Threads, operators)
	case "port":
		return port(name, job.Threads, kernels)
	case "waitgroup", "channel", "spinpark", "fixed":
		return goPeer(name, job, operators)
	}
	return runner{}, fmt.Errorf("no contender is named %q", name[0])
}

func serial(operators operators) runner {
	return runner{close: func() {}, fork: func(left, right func()) { left(); right() }, prepare: each(func(k *work.Kernels) {
		if k.IsOperator() {
			operators[k](nil)
		} else {
			k.Run(0, k.Tiles())
		}
	})}
}

// each makes a runner's prepare function from a function that runs one loop. The request's loops
// then run back to back.
func each(issue func(*work.Kernels)) func([]work.Kernels) func() {
	return func(loops []work.Kernels) func() {
		return func() {
			for n := range loops {
				issue(&loops[n])
			}
		}
	}
}

// goEach makes n calls and waits for them. The first runs on the caller, and each other one on a
// new goroutine.
func goEach(n int, call func(i int)) {
	var group sync.WaitGroup
	for i := 1; i < n; i++ {
		group.Go(func() { call(i) })
	}
	call(0)
	group.Wait()
}

// Output is what a job computed.
type Output struct {
	Checksum uint64  // the sum of the results of the kernels that only do arithmetic, and with SameBits a hash of the outputs
	Digest   float64 // a weighted sum of the outputs of the other kernels
}

// Equals compares two outputs. It allows for the rounding errors of adding in a different order.
func (o Output) Equals(other Output) bool {
	return o.Checksum == other.Checksum && o.Digest <= other.Digest*1.00001 && other.Digest <= o.Digest*1.00001
}

// Check erases the outputs, runs the job once more, and returns what it computed.
func (c Contender) Check() Output {
	var sum atomic.Uint64
	work.Erase(c.kernels)
	work.Checksum = &sum
	inC := checksumInC(c.Run)
	work.Checksum = nil
	if c.sameBits {
		sum.Add(work.Hash(c.kernels))
	}
	return Output{sum.Load() + inC, work.Digest(c.kernels)}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
