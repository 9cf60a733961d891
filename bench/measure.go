package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/bench/contend"
)

// meter measures cases.
type meter struct {
	length    time.Duration // of a slice, before it is adjusted to the case
	constants *os.File
	lacking   map[string][]string // the contenders that could not run, keyed by what they lack
}

// measure gives a case its first rounds.
func (m *meter) measure(c *benchCase, rounds int) (err error) {
	if c.Measure == readDelay {
		c.TimeSender, err = listen(sendTimes)
		if err != nil {
			return err
		}
	}
	if c.Measure == restingCPU { // each of its slices waits through a long rest
		rounds = min(rounds, leastRounds)
	}
	c.readings = map[string][]reading{}
	// A process can be faster or slower by the luck of its memory addresses. So the rounds are run
	// in three parts, each on new processes.
	for third := range min(rounds, 3) {
		err := m.addRounds(c, (rounds+2-third)/3)
		if err != nil || c.skipped {
			return err
		}
		if third == 0 && rounds >= 12 && c.table != otherTable && c.table != portTable {
			c.dropSlowerForms()
		}
	}
	ratio := c.ratios("serial", "c-serial").median()
	if strings.HasPrefix(c.name, "replay") && ratio > 1.5 {
		return fmt.Errorf("%s: serial C is %.1f times as fast as serial Go, so it cannot be doing the same work", c.name, ratio)
	}
	return nil
}

// addRounds runs more rounds of a case, on new processes.
func (m *meter) addRounds(c *benchCase, rounds int) error {
	crowded := c.crowded || !awaitFreeCPUs(min(c.processors, runtime.GOMAXPROCS(0)))
	c.skipped = crowded && c.skipIfCrowded
	if c.skipped {
		return nil
	}
	c.crowded = crowded
	start := time.Now()
	err := m.runRounds(c, rounds)
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	c.roundTime = time.Since(start) / time.Duration(rounds)
	return nil
}

// longestWait is how long awaitFreeCPUs tries.
const longestWait = 600 * time.Millisecond

// awaitFreeCPUs waits until this process can get four fifths of the time of the given number of
// CPUs. It reports false if that does not happen within longestWait.
func awaitFreeCPUs(threads int) bool {
	const length = 30 * time.Millisecond
	for range longestWait / length {
		var group sync.WaitGroup
		before, end := cpuTime(), time.Now().Add(length)
		for range threads {
			group.Go(func() { keepBusy(end) })
		}
		group.Wait()
		if cpuTime()-before > int64(length)*int64(threads)*4/5 {
			return true
		}
	}
	return false
}

func (m *meter) runRounds(c *benchCase, rounds int) error {
	var processes []*process
	for _, name := range c.contenders {
		p, err := startProcess(name, c, m.constants)
		if errors.Is(err, contend.ErrLacking) {
			what := err.Error()
			if name == c.contenders[0] {
				m.lacking[what] = append(m.lacking[what], c.name)
				return nil
			}
			m.lacking[what] = append(m.lacking[what], strings.TrimSuffix(strings.TrimSuffix(name, "/static"), "/dynamic"))
			continue
		} else if err != nil {
			return err
		}
		defer p.end()
		processes = append(processes, p)
		if c.Beside == secondProcess {
			p.twin, err = startProcess(name, c, m.constants)
			if err != nil {
				return err
			}
		}
	}
	for range rounds {
		err := c.runRound(processes, c.slice(m.length))
		if err != nil {
			return err
		}
	}
	return checkOutputs(processes)
}

// slice adjusts a slice of the given length to what the case measures.
func (c *benchCase) slice(length time.Duration) slice {
	s := slice{warmUp: length, budget: length, idle: c.idle, leastBatch: 20 * us}
	switch {
	case c.Measure == restingCPU:
		s = slice{budget: 100 * us, idle: 150 * time.Millisecond}
	case c.table == loadedTable || c.Measure >= requestsServed: // spans many of the system's time slices
		s.warmUp, s.budget, s.leastBatch = 2*length, 8*length, 0
	case c.Measure != medianTime:
		// The slice must span several of Go's preemptions, which come every 10 ms. Go's monitor
		// thread also wakes often for about that long after the process has been stopped.
		s.budget, s.leastBatch = 4*length, 0
	case c.idle > 0:
		s.warmUp, s.budget, s.leastBatch = length/4, 2*length, 0
	}
	return s
}

// runRound gives each contender one slice, in random order.
func (c *benchCase) runRound(processes []*process, s slice) error {
	request := "time"
	if c.Measure == restingCPU {
		request = "rest"
	} else if c.times("serial").median() > 8*float64(s.budget) {
		request = "once"
	}
	for _, n := range rand.Perm(len(processes)) {
		p := processes[n]
		r, err := c.timeSlice(p, request, s)
		if err != nil {
			return err
		}
		c.readings[p.name] = append(c.readings[p.name], r)
	}
	return nil
}

// timeSlice runs one slice, beside the case's neighbour if that is another process. This process
// serves as the busy program.
func (c *benchCase) timeSlice(p *process, request string, s slice) (r reading, err error) {
	ask := func(p *process, r *reading) error {
		return p.ask(request, s, &r.time, &r.p99, &r.allocations, &r.cpuTime)
	}
	switch c.Beside {
	case busyProgram:
		defer startBusyGoroutines(max(c.processors/2, 1))()
	case secondProcess:
		var other reading
		answered := make(chan error)
		go func() { answered <- ask(p.twin, &other) }()
		err = ask(p, &r)
		err = errors.Join(err, <-answered)
		r.time = 2 / (1/r.time + 1/other.time) // by the loops that both have run
		return r, err
	}
	err = ask(p, &r)
	return r, err
}

func checkOutputs(processes []*process) error {
	outputs := make([]contend.Output, len(processes))
	for n, p := range processes {
		if err := p.ask("check", slice{}, &outputs[n].Checksum, &outputs[n].Digest); err != nil {
			return err
		}
		if !outputs[n].Equals(outputs[0]) {
			return fmt.Errorf("%s computed %v, but %s computed %v", p.name, outputs[n], processes[0].name, outputs[0])
		}
	}
	return nil
}

// dropSlowerForms saves time by removing a form of a peer, such as channel/static, if another form of
// the same peer has beaten it by 5% in every round.
func (c *benchCase) dropSlowerForms() {
	c.contenders = slices.DeleteFunc(slices.Clone(c.contenders), func(name string) bool {
		kind, _, _ := strings.Cut(name, "/")
		ratios := c.ratios(name, kind)
		if kind == "ours" || ratios == nil || slices.Min(ratios) < 1.05 {
			return false
		}
		delete(c.readings, name)
		return true
	})
}
