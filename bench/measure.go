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

// measure gives each contender a slice in each round, in random order. It adds
// the contenders that it leaves out to lacking, under what they lack.
func (c *benchCase) measure(rounds int, length time.Duration, constants *os.File, lacking map[string][]string) error {
	s := slice{warmUp: length, budget: length, idle: c.idle, leastBatch: 20 * us}
	switch {
	case c.Measure == restingCPU:
		s, rounds = slice{budget: 100 * us, idle: 150 * time.Millisecond}, min(rounds, leastRounds)
	case c.Measure == shortRequests: // enough of them for a p99
		s.budget = 20 * length
	case c.Measure != medianTime: // Go's time slices last 10 ms, and its monitor is restless as long after a stop
		s.budget, s.leastBatch = 4*length, 0
	case c.idle > 0:
		s.warmUp, s.budget, s.leastBatch = length/4, 2*length, 0
	case c.Beside == fourBusy: // each slice waits for their time slices
		rounds = min(rounds, leastRounds)
	}
	c.readings = map[string][]reading{}
	// A process can be lucky in its addresses, so each contender has three in turn.
	for third := range min(rounds, 3) {
		c.crowded = c.crowded || !awaitFreeCPUs(min(c.processors, runtime.GOMAXPROCS(0)))
		if c.crowded && c.quitIfCrowded {
			return nil
		}
		if err := c.runRounds((rounds+2-third)/3, s, constants, lacking); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		if third == 0 && rounds >= 12 && c.table != otherTable {
			c.dropSlowerForms()
		}
	}
	if ratio := c.ratios("serial", "c-serial").median(); strings.HasPrefix(c.name, "replay") && ratio > 1.5 {
		return fmt.Errorf("%s: serial C is %.1f times as fast as serial Go, so it cannot be doing the same work", c.name, ratio)
	}
	return nil
}

// awaitFreeCPUs tries for a moment to get four fifths of the time of that many CPUs.
func awaitFreeCPUs(threads int) bool {
	const length = 30 * time.Millisecond
	for range 20 {
		var group sync.WaitGroup
		before, end := cpuTime(), time.Now().Add(length)
		for range threads {
			group.Go(func() { keepBusy(end) })
		}
		if group.Wait(); cpuTime()-before > int64(length)*int64(threads)*4/5 {
			return true
		}
	}
	return false
}

func (c *benchCase) runRounds(rounds int, s slice, constants *os.File, lacking map[string][]string) error {
	var processes []*process
	for _, name := range c.contenders {
		p, err := startProcess(name, c, constants)
		if errors.Is(err, contend.ErrLacking) {
			if name == c.contenders[0] {
				lacking[err.Error()] = append(lacking[err.Error()], c.name)
				return nil
			}
			lacking[err.Error()] = append(lacking[err.Error()], strings.TrimSuffix(strings.TrimSuffix(name, "/static"), "/dynamic"))
			continue
		} else if err != nil {
			return err
		}
		defer p.end()
		processes = append(processes, p)
	}
	request := "time"
	if c.Measure == restingCPU {
		request = "rest"
	}
	for range rounds {
		if request == "time" && c.times("serial").median() > 8*float64(s.budget) {
			request = "once"
		}
		for _, n := range rand.Perm(len(processes)) {
			p, r := processes[n], reading{}
			if err := p.ask(request, s, &r.time, &r.p99, &r.allocations); err != nil {
				return err
			}
			c.readings[p.name] = append(c.readings[p.name], r)
		}
	}
	return checkOutputs(processes)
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

// dropSlowerForms spends no more time on a peer's form that another of its forms
// has beaten by 5% in every round.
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
