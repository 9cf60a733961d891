package main

import (
	"fmt"
	"math"
	"regexp"
)

// target bounds a figure of every case whose name starts with a match of prefix.
type target struct {
	prefix, what string
	figure       func(c *benchCase) float64
	atLeast      bool
	bound        float64
}

func speedUp(base, name string) func(*benchCase) float64 {
	return func(c *benchCase) float64 { return c.speedUp(base, name) }
}

func ourTimeOver(base string) func(*benchCase) float64 { return speedUp("ours", base) }

// between compares two of a case's own contenders, by position.
func between(base, name int) func(*benchCase) float64 {
	return func(c *benchCase) float64 {
		if max(base, name) >= len(c.contenders) {
			return math.NaN()
		}
		return c.speedUp(c.contenders[base], c.contenders[name])
	}
}

func overBestPeer(c *benchCase) float64 {
	if title, lead := c.bestPeer(); title != "" {
		return lead
	}
	return math.NaN()
}

var targets = []target{
	{"replay", "speed-up", speedUp("serial", "ours"), true, 1.92},
	{"replay", "time ÷ best peer's", overBestPeer, false, 1},
	{"2 empty items", "time ÷ WaitGroup's", ourTimeOver("waitgroup"), false, 0.15},
	{"2 empty items", "time ÷ C fork's", ourTimeOver("c-fork"), false, 0.5},
	{"100,000 empty", "time ÷ C fork's", ourTimeOver("c-fork"), false, 0.6},
	{"100,000 empty", "time ÷ C 2021's", ourTimeOver("c-bookworm"), false, 0.6},
	{"16 × 100 ns", "time ÷ serial", ourTimeOver("serial"), false, 0.8},
	{"16 × 1 µs$", "speed-up", speedUp("serial", "ours"), true, 1.8},
	{"p99", "p99 ÷ best peer's", overBestPeer, false, 1},
	{"16 × 1 µs after", "time ÷ serial", ourTimeOver("serial"), false, 1.2},
	{"64 × 31 µs after", "time ÷ serial", ourTimeOver("serial"), false, 0.56},
	{"32 heavy", "time ÷ serial", ourTimeOver("serial"), false, 0.6},
	{"16 × 10 µs,", "time ÷ serial", ourTimeOver("serial"), false, 1.15},
	{"For:", "time ÷ the methods'", between(1, 0), false, 1.1},
	{"pools in turn: a replay", "time ÷ one pool's", between(1, 0), false, 1.15},
	{"Go and lent C", "time ÷ two C loops", between(1, 0), false, 1.5},
	{"service", "throughput ÷ serial", speedUp("serial", "ours"), true, 0.95},
	{"CPU in", "ms", func(c *benchCase) float64 { return c.time("ours") / 1e6 }, false, 2},
	{"GRU", "section's time ÷ spinning", between(1, 2), false, 1.05},
	{"GRU 128", "speed-up", between(0, 1), true, 1.5},
	{"GRU 128", "speed-up over WaitGroup", between(4, 1), true, 1.5},
	{"(conv3|fire6) (sgemm|winograd)", "speed-up", between(0, 1), true, 1.8},
}

func (r results) printTargets() {
	rows := [][]string{{"case", "figure", "target", "measured", ""}}
	add := func(name string, t target, figure float64) {
		if math.IsNaN(figure) {
			return
		}
		relation, verdict := "≤", "met"
		if t.atLeast {
			relation = "≥"
		}
		if figure != t.bound && figure > t.bound != t.atLeast {
			verdict = "MISSED"
		}
		rows = append(rows, []string{name, t.what, fmt.Sprint(relation, " ", t.bound), fmt.Sprintf("%.3g", figure), verdict})
	}
	for _, t := range targets {
		for _, c := range r {
			if c.threads == c.processors && c.threads > 2 { // the targets are for two CPUs
				continue
			}
			if regexp.MustCompile("^" + t.prefix).MatchString(c.name) {
				add(c.name, t, t.figure(c))
			}
		}
	}
	overhead, allocations := r.worst((*benchCase).overhead, smallTable, sweepTable),
		r.worst(func(c *benchCase) float64 {
			return max(c.allocations("ours"), c.allocations("ours/legacy")) / float64(len(c.loops))
		}, peerTable)
	add("the worst loop by length", target{what: "ns over serial", bound: 100}, overhead)
	add("the worst case", target{what: "allocations a loop"}, math.Floor(allocations))
	printTable("Targets.", rows)
}

func (r results) worst(figure func(*benchCase) float64, tables ...table) float64 {
	worst := math.NaN()
	for _, c := range r.in(tables...) {
		if value := figure(c); math.IsNaN(worst) || value > worst {
			worst = value
		}
	}
	return worst
}
