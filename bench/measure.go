package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/pthreadpool/pthreadpool/examples/bench/contend"
)

// measure gives each contender of a case a slice in each round, in random
// order. It returns what the contenders that it left out are lacking.
func (c *benchCase) measure(rounds int, slice time.Duration) (lacking []string, err error) {
	var processes []*process
	defer func() {
		for _, p := range processes {
			p.end()
		}
	}()
	for _, name := range c.contenders {
		p, err := startProcess(name, c)
		if errors.Is(err, contend.ErrLacking) {
			kind, _, _ := strings.Cut(name, "/")
			lacking = append(lacking, kind+": "+err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		processes = append(processes, p)
		if first := processes[0]; c.table != otherTable && p.checksum != first.checksum {
			return nil, fmt.Errorf("%s: %s computed %s, but %s computed %s", c.name, p.name, p.checksum, first.name, first.checksum)
		}
	}

	request, idle, leastBatch := "time", c.idle, 20*time.Microsecond
	switch {
	case c.rest:
		request, slice, idle, rounds = "rest", 100*time.Microsecond, 150*time.Millisecond, (rounds+2)/3
	case c.idle > 0:
		leastBatch, slice = 0, 2*slice
	case c.tail: // Go's monitor thread interrupts a program for some 10 ms after it has been idle
		leastBatch, slice = 0, 5*slice
	case c.busy > 0: // each turn waits for the busy goroutines' time slices
		rounds = (rounds + 1) / 2
	case c.close:
		rounds *= 3
	case c.table == otherTable && c.callers == 0: // few contenders, on noisier kernels
		rounds *= 2
	}
	c.readings = map[string][]reading{}
	for range rounds {
		for _, n := range rand.Perm(len(processes)) {
			r, err := processes[n].ask(request, slice, idle, leastBatch)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			c.readings[processes[n].name] = append(c.readings[processes[n].name], r)
		}
	}
	return lacking, c.checkWorkWasKept()
}

// checkWorkWasKept fails if the C kernel is suspiciously faster than the same
// chain of operations in Go.
func (c *benchCase) checkWorkWasKept() error {
	if ratio := c.speedUp("serial", "c-serial"); strings.HasPrefix(c.name, "replay") && ratio > 1.5 {
		return fmt.Errorf("%s: serial C is %.1f times as fast as serial Go, so it cannot be doing the same work", c.name, ratio)
	}
	return nil
}
