package main

import (
	"fmt"
	"math"
	"slices"
)

// series has a figure for each round, and is empty if a contender did not run.
type series []float64

func (s series) percentile(percent int) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return quantile(slices.Clone(s), percent)
}

func (s series) median() float64 { return s.percentile(50) }

// interval holds the true median with a confidence of about 95%, whatever the
// distribution: the rounds that fall below it are as the heads of a fair coin.
func (s series) interval() (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(s)), float64(len(s))
	outside := max(int(n/2-0.98*math.Sqrt(n)-0.5), 0)
	return sorted[outside], sorted[len(s)-1-outside]
}

func (s series) intervalText() string {
	low, high := s.interval()
	return fmt.Sprintf("%.3g to %.3g", low, high)
}

// over is a figure of each of name's turns.
func (c *benchCase) over(name string, figure func(round int, r reading) float64) (s series) {
	for round, r := range c.readings[name] {
		s = append(s, figure(round, r))
	}
	return s
}

func (c *benchCase) compared(r reading) float64 {
	if c.tail {
		return r.p99
	}
	return r.median
}

// best resolves a kind that has two forms to the faster one.
func (c *benchCase) best(kind string) string {
	forms := bothForms(kind)
	if c.readings[forms[0]] == nil {
		return kind
	}
	return slices.MinFunc(forms, func(a, b string) int { return int(math.Copysign(1, c.speedUp(a, b)-1)) })
}

func (c *benchCase) times(name string) series {
	return c.over(c.best(name), func(_ int, r reading) float64 { return c.compared(r) })
}

func (c *benchCase) time(name string) float64 { return c.times(name).median() }

func (c *benchCase) p99(name string) float64 {
	return c.over(name, func(_ int, r reading) float64 { return r.p99 }).median()
}

func (c *benchCase) allocations(name string) series {
	return c.over(name, func(_ int, r reading) float64 { return r.allocations })
}

// speedUps is how many times as fast as base name was.
func (c *benchCase) speedUps(base, name string) series {
	bases := c.times(base)
	if bases == nil {
		return nil
	}
	return c.over(c.best(name), func(round int, r reading) float64 { return bases[round] / c.compared(r) })
}

func (c *benchCase) speedUp(base, name string) float64 { return c.speedUps(base, name).median() }

// overheads is our time less the serial time.
func (c *benchCase) overheads() series {
	return c.over("ours", func(round int, r reading) float64 { return r.median - c.readings["serial"][round].median })
}

// bestPeer is the one that leads us by most, and the ratios of our time to its.
func (c *benchCase) bestPeer() (title string, lead series) {
	for _, column := range peerColumns {
		if ratios := c.speedUps("ours", column.name); ratios != nil && (lead == nil || ratios.median() > lead.median()) {
			title, lead = column.title, ratios
		}
	}
	return title, lead
}
