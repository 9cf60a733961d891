package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// results are the cases that were measured.
type results []*benchCase

func (r results) in(tables ...table) results {
	return slices.DeleteFunc(slices.Clone(r), func(c *benchCase) bool { return !slices.Contains(tables, c.table) })
}

// column is a contender in the table of peers.
type column struct{ name, title string }

var (
	ourColumns  = []column{{"ours", "ours"}, {"ours/legacy", "Legacy"}, {"ours/go", "Go engine"}}
	peerColumns = []column{
		{"crossing", "crossing"}, {"waitgroup", "WaitGroup"}, {"errgroup", "errgroup"}, {"conc", "conc"},
		{"channel", "channel"}, {"spinpark", "spin-park"}, {"c-bookworm", "C 2021"}, {"c-fork", "C fork"},
		{"c-openmp/static", "OMP static"}, {"c-openmp/dynamic", "OMP dynamic"}, {"c-tbb", "oneTBB"},
	}
)

func number(value float64) string {
	if math.IsNaN(value) {
		return "-"
	}
	return fmt.Sprintf("%.2f", value)
}

func duration(nanoseconds float64) string {
	switch size := math.Abs(nanoseconds); {
	case math.IsNaN(size):
		return "-"
	case size < 999.5:
		return fmt.Sprintf("%.0f ns", nanoseconds)
	case size < 999.5e3:
		return fmt.Sprintf("%.3g µs", nanoseconds/1e3)
	}
	return fmt.Sprintf("%.3g ms", nanoseconds/1e6)
}

// printTable prints Markdown whose columns line up, unless there are only titles.
func printTable(heading string, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	fmt.Printf("\n%s\n\n", heading)
	widths, rule := make([]int, len(rows[0])), make([]string, len(rows[0]))
	for n := range widths {
		for _, row := range rows {
			widths[n] = max(widths[n], len([]rune(row[n])))
		}
		rule[n] = strings.Repeat("-", widths[n])
	}
	for _, row := range slices.Insert(rows, 1, rule) {
		for n, cell := range row {
			fmt.Printf("| %-*s ", widths[n], cell)
		}
		fmt.Println("|")
	}
}

func (r results) printPeers() {
	columns := slices.Concat(ourColumns, peerColumns)
	rows := [][]string{{"case", "serial", "our time"}}
	for _, column := range columns {
		rows[0] = append(rows[0], column.title)
	}
	for _, c := range r.in(peerTable) {
		row := []string{c.name, duration(c.time("serial")), duration(c.time("ours"))}
		for _, column := range columns {
			cell := number(c.speedUp("serial", column.name))
			if cell != "-" && strings.HasPrefix(column.name, "c-") {
				cell += " (" + number(c.speedUp("c-serial", column.name)) + ")"
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	printTable("Speed-up over serial Go; in brackets, over serial C. Higher is better.", rows)
}

func (r results) printOthers() {
	rows := [][]string{{"case", "serial", "ours", "difference"}}
	for _, c := range r.in(smallTable, sweepTable) {
		rows = append(rows, []string{c.name, duration(c.time("serial")), duration(c.time("ours")), duration(c.overheads().median())})
	}
	printTable("Loops by length, back to back.", rows)

	rows = [][]string{{"case", "contender", "median", "p99", "speed-up", "allocations", "the middle 80% of turns"}}
	for _, c := range r.in(otherTable) {
		for _, name := range c.contenders {
			row := []string{c.name, name, duration(c.time(name)), duration(c.p99(name)),
				number(c.speedUp(c.contenders[0], name)), fmt.Sprintf("%.1f", c.allocations(name).median()),
				duration(c.times(name).percentile(10)) + " to " + duration(c.times(name).percentile(90))}
			if c.rest {
				row[3], row[4], row[5] = "", "", ""
			} else if c.callers > 0 {
				row[5] = ""
			}
			if c.readings[name] != nil {
				rows = append(rows, row)
			}
		}
	}
	printTable("Speed-up over each case's first line. A service's p99 is the delay of a bystander.", rows)
}

func (r results) printLosses() {
	rows := [][]string{{"case", "to", "our time ÷ theirs", "95% interval"}}
	for _, c := range r.in(peerTable, sweepTable) {
		if peer, lead := c.bestPeer(); lead.median() > 1 {
			rows = append(rows, []string{c.name, peer, fmt.Sprintf("%.3f", lead.median()), lead.intervalText()})
		}
	}
	printTable("Cases that we lose, each to its fastest peer.", rows)
}
