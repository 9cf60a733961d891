package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	cRuntimes = "c-bookworm|c-fork|c-library|cpool|c-openmp|c-tbb"
	// sleepers are the peers whose workers fall asleep during the pause of an "after idle" case.
	sleepers = "serial|waitgroup|channel|spinpark|c-fork|c-tbb"
	allPeers = sleepers + "|fixed|" + cRuntimes
)

var (
	goColumns = []column{{"serial", "serial"}, {"WaitGroup", "waitgroup"},
		{"channel", "channel"}, {"spin-park", "spinpark"}, {"fixed shares", "fixed"}}
	cColumns = []column{{"serial C", "c-serial"}, {"C 2021", "c-bookworm"}, {"C fork", "c-fork"}, {"loaded C library", "c-library|cpool"},
		{"OpenMP", "c-openmp"}, {"oneTBB", "c-tbb"}}
	ourColumns = []column{{"Go engine", "ours/go"}, {"Dynamic", "ours/dynamic"}, {"Dynamic, Go engine", "ours/go/dynamic"},
		{"Split", "ours/split"}, {"Split, Go engine", "ours/go/split"}, {"Legacy", "ours/legacy"}, {"For", "ours/for"}}
)

func (r results) printLong(w io.Writer) {
	printTable(w, summaryLegend, r.summaryRows(), true)
	r.printLoaded(w, true)
	printTable(w, "This library's speed-up on fewer threads.", r.scalingRows(), true)
	r.printKeyRatios(w)
	peers := r.in(summaryTable, peerTable)
	peers.printColumns(w, "Our time ÷ each Go peer's, in its better form, with the 95% interval. Lower is better.", goColumns)
	peers.printColumns(w, "Our time ÷ each C peer's.", cColumns)
	peers.printColumns(w, "Our time ÷ that of our other forms.", ourColumns)
	r.in(otherTable).printContenders(w)
	r.printFurtherRatios(w)
	peers.printLosses(w)
}

func (r results) printColumns(w io.Writer, heading string, columns []column) {
	rows := [][]string{{"case", "our time"}}
	for _, c := range r {
		rows = append(rows, []string{c.title(), duration(c.times("ours").median())})
	}
	for _, column := range columns {
		if !slices.ContainsFunc(r, func(c *benchCase) bool { return c.times(column.kinds) != nil }) {
			continue
		}
		rows[0] = append(rows[0], column.title)
		for n, c := range r {
			rows[n+1] = append(rows[n+1], c.ratios("ours", column.kinds).text(2))
		}
	}
	printTable(w, heading, rows, true)
}

// printContenders prints a line for each contender of each case.
func (r results) printContenders(w io.Writer) {
	rows := [][]string{{"case", "contender", "time", "p99", "speed-up", "our time ÷ its", "allocations a loop"}}
	for _, c := range r {
		for _, name := range c.contenders {
			row := []string{c.title(), name, duration(c.times(name).median()), duration(c.p99s(name).median()),
				c.ratios(c.contenders[0], name).text(2), c.ratios("ours", name).text(3), fmt.Sprintf("%.1f", c.allocations(name).median())}
			if c.Measure == restingCPU {
				row[3], row[4], row[5] = "-", "-", "-"
			}
			if !c.countsAllocations(name) {
				row[6] = "-"
			}
			if c.readings[name] != nil {
				rows = append(rows, row)
			}
		}
	}
	printTable(w, "Speed-up over each case's first line.", rows, true)
}

func (c *benchCase) title() string {
	if c.crowded {
		return c.name + " (noisy)"
	}
	return c.name
}

// countsAllocations reports whether the contender's count of allocations means anything. It does
// not for a C program, or if other work allocates in the same process.
func (c *benchCase) countsAllocations(name string) bool {
	return c.Beside == 0 && c.Measure <= meanTime && !strings.HasPrefix(name, "c-")
}

func (r results) printLosses(w io.Writer) {
	rows := [][]string{{"case", "to", "our time ÷ its", "by the interval"}}
	var overBest, overSleepers []series
	most, where := -1.0, ""
	for _, c := range r {
		ratios := c.ratios("ours", allPeers)
		if ratios.median() > 1 {
			rows = append(rows, []string{c.title(), c.best(allPeers), ratios.text(3), ratios.verdict()})
		}
		if c.table == summaryTable && ratios != nil {
			overBest = append(overBest, ratios)
			if c.idle > 0 {
				ratios = c.ratios("ours", sleepers)
			}
			overSleepers = append(overSleepers, ratios)
		}
		for _, name := range c.contenders {
			count := c.allocations(name).median()
			if strings.HasPrefix(name, "ours") && c.countsAllocations(name) && count > most {
				most, where = count, name+" in "+c.name
			}
		}
	}
	printTable(w, "Cases in which a peer's median is ahead of ours, each with its fastest peer.", rows, true)
	if overBest != nil {
		say(w, "\nThe geometric mean of our time ÷ the best peer's, over %d rows of real work: %s.\n", len(overBest), geometricMean(overBest).text(3))
		say(w, "Without the peers that spin through the idle row's pause: %s.\n", geometricMean(overSleepers).text(3))
	}
	if where != "" {
		say(w, "Our most allocations a loop, the benchmark's own included: %.2f, by %s.\n", most, where)
	}
}
