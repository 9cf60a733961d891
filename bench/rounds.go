package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// series has a figure for each round, and is empty if a contender did not run.
type series []float64

// leastRounds is the fewest that have a 95% interval.
const leastRounds = 6

func (s series) median() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return quantile(slices.Clone(s), 50)
}

// interval holds the true median with a confidence of about 95%, whatever the
// distribution: the rounds that fall below it are as the heads of a fair coin.
func (s series) interval() (low, high float64) {
	if len(s) < leastRounds {
		return 0, math.Inf(1)
	}
	sorted, n := slices.Sorted(slices.Values(s)), float64(len(s))
	outside := max(int(n/2-0.98*math.Sqrt(n)-0.5), 0)
	return sorted[outside], sorted[len(s)-1-outside]
}

// spread is the top of the interval over its bottom.
func (s series) spread() float64 {
	low, high := s.interval()
	return high / low
}

// widestSpread is the most that supports a figure, or a tie.
const widestSpread = 1.3

// wideMark comes before a figure or a verdict that the rounds do not support.
const wideMark = "~"

// verdict judges ratios of our time to another's. Under 1% does not repeat from run to run.
func (s series) verdict() string {
	switch low, high := s.interval(); {
	case high < 0.99:
		return "win"
	case low > 1.01:
		return "loss"
	case s.spread() <= widestSpread:
		return "tie"
	}
	return wideMark + "tie"
}

// text is the median and its interval.
func (s series) text(decimals int) string {
	if s == nil {
		return "-"
	} else if len(s) < leastRounds {
		return fmt.Sprintf("%s%.*f", wideMark, decimals, s.median())
	}
	low, high := s.interval()
	return fmt.Sprintf("%.[1]*[2]f (%.[1]*[3]f-%.[1]*[4]f)", decimals, s.median(), low, high)
}

// textWithCount is for a series that has only some of the rounds.
func (s series) textWithCount() string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf("%s, n=%d", s.text(3), len(s))
}

// ourForm is the contender that stands for a form of this library, such as "ours"
// or "ours/go". Kernels that exist only in C reach it through a handle.
func (c *benchCase) ourForm(name string) string {
	if c.InC() && !slices.Contains(c.contenders, name) {
		return name + "/handle"
	}
	return name
}

// best is the contender of that name, or else the fastest of those whose kind
// matches it as an expression. It is empty if none ran.
func (c *benchCase) best(kinds string) (fastest string) {
	if strings.HasPrefix(kinds, "ours") {
		return c.ourForm(kinds)
	}
	if c.readings[kinds] != nil {
		return kinds
	}
	pattern := regexp.MustCompile("^(" + kinds + ")(/|$)")
	for _, name := range c.contenders {
		if c.readings[name] != nil && pattern.MatchString(name) && (fastest == "" || c.ratios(name, fastest).median() < 1) {
			fastest = name
		}
	}
	return fastest
}

func (c *benchCase) figures(name string, figure func(reading) float64) (s series) {
	for _, r := range c.readings[c.best(name)] {
		s = append(s, figure(r))
	}
	return s
}

func (c *benchCase) p99s(name string) series {
	return c.figures(name, func(r reading) float64 { return r.p99 })
}

func (c *benchCase) times(name string) series {
	if c.Measure == p99Time {
		return c.p99s(name)
	}
	return c.figures(name, func(r reading) float64 { return r.time })
}

// loops counts those of one run. A sort counts as one.
func (c *benchCase) loops() int { return cmp.Or(len(slices.Concat(c.Requests...)), 1) }

// allocations are for one loop.
func (c *benchCase) allocations(name string) series {
	loops := float64(c.loops())
	return c.figures(name, func(r reading) float64 { return r.allocations / loops })
}

func (s series) over(other series) (ratios series) {
	for round := range min(len(s), len(other)) {
		ratios = append(ratios, s[round]/other[round])
	}
	return ratios
}

// ratios are a's time over b's.
func (c *benchCase) ratios(a, b string) series { return c.times(a).over(c.times(b)) }

// geometricMean is taken for each round, so that it has an interval too.
func geometricMean(rows []series) (means series) {
	for round := 0; len(rows) > 0 && round < len(rows[0]); round++ {
		product := 1.0
		for _, row := range rows {
			product *= row[round]
		}
		means = append(means, math.Pow(product, 1/float64(len(rows))))
	}
	return means
}
