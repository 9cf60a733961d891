package main

import (
	"fmt"
	"math"
	"regexp"
)

// target bounds a figure of every case whose name starts with a match of prefix.
type target struct {
	prefix, what string
	figure       func(c *benchCase) series
	atLeast      bool
	bound        float64
}

func speedUp(base, name string) func(*benchCase) series {
	return func(c *benchCase) series { return c.speedUps(base, name) }
}

func ourTimeOver(base string) func(*benchCase) series { return speedUp("ours", base) }

// between compares two of a case's own contenders, by position.
func between(base, name int) func(*benchCase) series {
	return func(c *benchCase) series {
		if max(base, name) >= len(c.contenders) {
			return nil
		}
		return c.speedUps(c.contenders[base], c.contenders[name])
	}
}

func overBestPeer(c *benchCase) series {
	_, lead := c.bestPeer()
	return lead
}

func milliseconds(c *benchCase) series {
	return c.over("ours", func(_ int, r reading) float64 { return r.median / 1e6 })
}

// allocationsALoop leaves out those of the runtime itself, which are a small fraction.
func allocationsALoop(name string) func(*benchCase) series {
	return func(c *benchCase) series {
		return c.over(name, func(_ int, r reading) float64 { return math.Floor(r.allocations / float64(len(c.loops))) })
	}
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
	{"service", "throughput ÷ one thread each", speedUp("ours/alone", "ours"), true, 0.95},
	{"CPU in", "ms", milliseconds, false, 2},
	{"GRU", "section's time ÷ spinning", between(1, 2), false, 1.05},
	{"GRU 128", "speed-up", between(0, 1), true, 1.5},
	{"GRU 128", "speed-up over WaitGroup", between(4, 1), true, 1.5},
	{"(conv3|fire6) (sgemm|winograd)", "speed-up", between(0, 1), true, 1.8},
}

func (r results) printTargets() {
	rows := [][]string{{"case", "figure", "target", "measured", "95% interval", ""}}
	add := func(name string, t target, rounds series) {
		if rounds == nil {
			return
		}
		figure := rounds.median()
		relation, verdict := "≤", "met"
		if t.atLeast {
			relation = "≥"
		}
		if figure != t.bound && figure > t.bound != t.atLeast {
			verdict = "MISSED"
		}
		rows = append(rows, []string{name, t.what, fmt.Sprint(relation, " ", t.bound), fmt.Sprintf("%.3g", figure),
			rounds.intervalText(), verdict})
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
	name, overheads := r.worst((*benchCase).overheads, smallTable, sweepTable)
	add("the worst loop by length: "+name, target{what: "ns over serial", bound: 100}, overheads)
	for _, ours := range ourColumns {
		_, allocations := r.worst(allocationsALoop(ours.name), peerTable)
		add("the worst case: "+ours.title, target{what: "allocations a loop"}, allocations)
	}
	printTable("Targets.", rows)
}

func (r results) worst(figure func(*benchCase) series, tables ...table) (name string, worst series) {
	for _, c := range r.in(tables...) {
		if rounds := figure(c); worst == nil || rounds.median() > worst.median() {
			name, worst = c.name, rounds
		}
	}
	return name, worst
}
