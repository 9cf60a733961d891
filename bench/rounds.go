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

// leastRounds is the fewest rounds from which a 95% interval can be computed.
const leastRounds = 6

func (s series) median() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return quantile(slices.Clone(s), 50)
}

// interval returns bounds that contain the true median with a confidence of about 95%. It uses the
// sign test, which holds for any distribution: each round falls below the true median with a
// probability of one half.
func (s series) interval() (low, high float64) {
	if len(s) < leastRounds {
		return 0, math.Inf(1)
	}
	sorted, n := slices.Sorted(slices.Values(s)), float64(len(s))
	outside := max(int(n/2-0.98*math.Sqrt(n)-0.5), 0)
	return sorted[outside], sorted[len(s)-1-outside]
}

// spread is the top of the interval divided by its bottom.
func (s series) spread() float64 {
	low, high := s.interval()
	return high / low
}

// widestSpread is the largest spread at which a figure or a tie is printed without wideMark.
const widestSpread = 1.3

// wideMark is printed before a figure or a verdict that is uncertain.
const wideMark = "~"

// verdict turns ratios of this library's time to a peer's into a win, a loss or a tie. A difference
// of under 1% is a tie, because it does not repeat from run to run.
func (s series) verdict() string {
	low, high := s.interval()
	switch {
	case high < 0.99:
		return "win"
	case low > 1.01:
		return "loss"
	case s.spread() <= widestSpread:
		return "tie"
	}
	return wideMark + "tie"
}

// text formats the median and its interval.
func (s series) text(decimals int) string {
	if s == nil {
		return "-"
	} else if len(s) < leastRounds {
		return fmt.Sprintf("%s%.*f", wideMark, decimals, s.median())
	}
	low, high := s.interval()
	return fmt.Sprintf("%.[1]*[2]f (%.[1]*[3]f-%.[1]*[4]f)", decimals, s.median(), low, high)
}

// best returns the contender named kinds, if there is one. Otherwise kinds is a regular expression,
// and best returns the fastest contender whose kind matches it. A contender's kind is its name up
// to the first slash. The result is "" if no such contender ran.
func (c *benchCase) best(kinds string) (fastest string) {
	if strings.HasPrefix(kinds, "ours") {
		return kinds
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

func (c *benchCase) cpuTimes(name string) series {
	return c.figures(name, func(r reading) float64 { return r.cpuTime })
}

func (c *benchCase) times(name string) series {
	return c.figures(name, func(r reading) float64 { return r.time })
}

// loops counts the loops in one run of the job. A sort counts as one loop.
func (c *benchCase) loops() int { return cmp.Or(len(slices.Concat(c.Requests...)), 1) }

// allocations returns a contender's allocations for each loop.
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

func (s series) minus(other series) (differences series) {
	for round := range min(len(s), len(other)) {
		differences = append(differences, s[round]-other[round])
	}
	return differences
}

// ratios returns a's time divided by b's, for each round.
func (c *benchCase) ratios(a, b string) series { return c.times(a).over(c.times(b)) }

// geometricMean returns the geometric mean of the rows in each round. The result is a series, so it
// has an interval too.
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
