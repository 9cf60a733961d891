// Package contend has the contenders that run in a Go process.
package contend

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe" // a pthreadpool_t is a C pointer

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
}

// InC says that the job's kernels exist only in C.
func (j Job) InC() bool { return len(j.Requests) > 0 && j.Requests[0][0].InC() }

// Overlap says how a job's requests run together.
type Overlap int

// The kinds of Overlap.
const (
	Nested  Overlap = iota + 1 // as the tiles of an outer loop
	Callers                    // each on a goroutine of its own
)

// Contender is ready to be timed.
type Contender struct {
	Run      func() // the whole job
	Requests []func()
	Close    func()
	kernels  []work.Kernels
}

// runner is one way to run loops.
type runner struct {
	prepare func(request int, loops []work.Kernels) (run func())
	outer   func(n int, kernel func(i int)) // nil if its loops cannot nest
	fork    func(left, right func())
	close   func()
}

// words are a contender's name: a kind, then any variants after slashes.
type words []string

func (w words) has(word string) bool { return slices.Contains(w, word) }

// New starts the contender of that name.
func New(name string, job Job, constants []float32) (c Contender, err error) {
	if c.kernels, err = work.Bind(slices.Concat(job.Requests...), constants); err != nil {
		return c, err
	}
	r, err := newRunner(strings.Split(name, "/"), job, c.kernels)
	if err != nil {
		return c, err
	}
	rest := c.kernels
	for n, loops := range job.Requests {
		c.Requests, rest = append(c.Requests, r.prepare(n, rest[:len(loops)])), rest[len(loops):]
	}
	requests := c.Requests
	request := func(n int) { requests[n]() }
	switch c.Close = r.close; {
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

func newRunner(name words, job Job, kernels []work.Kernels) (runner, error) {
	operators, err := newOperators(kernels)
	if err != nil {
		return runner{}, err
	}
	switch name[0] {
	case "serial":
		if job.InC() {
			return serialInC()
		}
		return serial(operators), nil
	case "ours":
		return ours(name, job, operators)
	case "cpool":
		return allInC(job.Threads, operators)
	case "crossing":
		return crossing(job.Threads)
	case "waitgroup", "errgroup", "conc", "chunks", "channel", "spinpark", "fixed":
		return goPeer(name, job, operators)
	}
	return runner{}, fmt.Errorf("no contender is named %q", name[0])
}

// operators run the Depthwise loops on a pthreadpool_t, or with nil serially.
type operators map[*work.Kernels]func(handle unsafe.Pointer)

func serial(operators operators) runner {
	return runner{close: func() {}, fork: func(left, right func()) { left(); right() }, prepare: each(func(k *work.Kernels) {
		if k.Shape == work.Depthwise {
			operators[k](nil)
		} else {
			k.Run(0, k.Tiles())
		}
	})}
}

// each issues a request's loops back to back.
func each(issue func(*work.Kernels)) func(int, []work.Kernels) func() {
	return func(_ int, loops []work.Kernels) func() {
		return func() {
			for n := range loops {
				issue(&loops[n])
			}
		}
	}
}

// goEach gives each call but the first a goroutine.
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
	Checksum uint64  // of the tiles that spin
	Digest   float64 // of the values that the others write
}

// Equals allows for the rounding of another order of additions.
func (o Output) Equals(other Output) bool {
	return o.Checksum == other.Checksum && o.Digest <= other.Digest*1.00001 && other.Digest <= o.Digest*1.00001
}

// Check runs the job once more, from erased outputs.
func (c Contender) Check() Output {
	var sum atomic.Uint64
	work.Erase(c.kernels)
	work.Checksum = &sum
	inC := checksumInC(c.Run)
	work.Checksum = nil
	return Output{sum.Load() + inC, work.Digest(c.kernels)}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
