package main

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// results are the cases that were measured.
type results []*benchCase

func (r results) in(tables ...table) results {
	return slices.DeleteFunc(slices.Clone(r), func(c *benchCase) bool {
		return len(c.readings) == 0 && !c.skipped || !slices.Contains(tables, c.table)
	})
}

// column is a table column. It shows the fastest contender whose kind matches the regular
// expression kinds.
type column struct{ title, kinds string }

// summaryColumns returns the columns that make bench compares with serial code. The pool "fixed"
// never sleeps, so it is left out of a case that measures waking after idle.
func (c *benchCase) summaryColumns() []column {
	pools := "channel|spinpark|fixed"
	if c.idle > 0 {
		pools = "channel|spinpark"
	}
	return []column{{"this library", "ours"}, {"WaitGroup", "waitgroup"}, {"best Go pool", pools}, {"C library", "c-fork|c-library|cpool"}}
}

func (c *benchCase) summaryContenders() *regexp.Regexp {
	var kinds []string
	for _, column := range c.summaryColumns()[1:] {
		kinds = append(kinds, column.kinds)
	}
	return regexp.MustCompile("^ours$|^(" + strings.Join(kinds, "|") + ")")
}

// supported formats the median, with only as many decimals as its interval justifies.
func (s series) supported() string {
	switch {
	case s == nil:
		return "-"
	case s.spread() > widestSpread:
		return fmt.Sprintf("%s%.1f×", wideMark, s.median())
	case s.spread() > 1.08:
		return fmt.Sprintf("%.1f×", s.median())
	}
	return fmt.Sprintf("%.2f×", s.median())
}

// markIfCrowded adds wideMark if other programs were using the CPUs, however narrow the interval
// is.
func (c *benchCase) markIfCrowded(text string) string {
	if !c.crowded || text == "-" || strings.HasPrefix(text, wideMark) {
		return text
	}
	return wideMark + text
}

// notRun is printed for each figure of a case that was skipped because the CPUs were never free.
const notRun = "busy"

func (c *benchCase) speedUp(kinds string) string {
	if len(c.readings) == 0 {
		return notRun
	}
	return c.markIfCrowded(c.ratios("serial", kinds).supported())
}

func (c *benchCase) serialTime() string {
	times := c.times("serial")
	switch {
	case times == nil:
		return notRun
	case times.spread() > widestSpread:
		return wideMark + duration(times.median())
	}
	return c.markIfCrowded(duration(times.median()))
}

// verdictOn returns the verdict against the fastest peer of those kinds, or "" if none ran.
func (c *benchCase) verdictOn(kinds string) string {
	ratios := c.ratios("ours", kinds)
	if kinds == "ours" || ratios == nil {
		return ""
	}
	return c.markIfCrowded(ratios.verdict())
}

// worstVerdict returns the worst verdict in the case's row: "loss", "tie" or "win". If that is
// uncertain, it returns wideMark alone.
func (c *benchCase) worstVerdict() string {
	verdicts := []string{c.verdictOn("serial")}
	for _, column := range c.summaryColumns() {
		verdicts = append(verdicts, c.verdictOn(column.kinds))
	}
	switch {
	case slices.Contains(verdicts, "loss"):
		return "loss"
	case anyWide(verdicts) || len(c.readings) == 0:
		return wideMark
	case slices.Contains(verdicts, "tie"):
		return "tie"
	}
	return "win"
}

func duration(nanoseconds float64) string {
	switch {
	case math.IsNaN(nanoseconds):
		return "-"
	case nanoseconds < 999.5:
		return fmt.Sprintf("%.0f ns", nanoseconds)
	case nanoseconds < 999.5e3:
		return fmt.Sprintf("%.3g µs", nanoseconds/1e3)
	}
	return fmt.Sprintf("%.3g ms", nanoseconds/1e6)
}

func (c *benchCase) summaryCells() []string {
	cell := func(figure string, width int, kinds string) string {
		return strings.TrimSpace(fmt.Sprintf("%-*s %s", width, figure, c.verdictOn(kinds)))
	}
	cells := []string{cell(c.serialTime(), 8, "serial")}
	for _, column := range c.summaryColumns() {
		cells = append(cells, cell(c.speedUp(column.kinds), 6, column.kinds))
	}
	return cells
}

func (r results) summaryRows() [][]string {
	rows := [][]string{{"work", "serial"}}
	for _, column := range new(benchCase).summaryColumns() {
		rows[0] = append(rows[0], column.title)
	}
	for _, c := range r.in(summaryTable) {
		rows = append(rows, append([]string{c.name}, c.summaryCells()...))
	}
	return rows
}

func (c *benchCase) scalingCells() (cells []string) {
	for _, name := range c.contenders[1:] {
		cells = append(cells, c.speedUp(name))
	}
	return cells
}

func (r results) scalingRows() (rows [][]string) {
	for _, c := range r.in(scalingTable) {
		if rows == nil {
			rows = [][]string{{"threads"}}
			for _, name := range c.contenders[1:] {
				rows[0] = append(rows[0], strings.TrimPrefix(name, "ours/"))
			}
		}
		name := strings.TrimPrefix(c.name, "scaling: ")
		rows = append(rows, append([]string{name}, c.scalingCells()...))
	}
	return rows
}

const summaryLegend = "Speed-up over serial code, and whether this library wins, ties or loses by the 95% interval."

func (r results) printSummary(w io.Writer) {
	printTable(w, summaryLegend, r.summaryRows(), false)
	verdicts := map[string]int{}
	for _, c := range r.in(summaryTable) {
		verdicts[c.worstVerdict()]++
	}
	unclear := ""
	if verdicts[wideMark] > 0 {
		unclear = fmt.Sprintf("; %d cannot be told", verdicts[wideMark])
	}
	say(w, "Against each row's fastest rival, this library wins %d, ties %d and loses %d%s.\n",
		verdicts["win"], verdicts["tie"], verdicts["loss"], unclear)
	r.printLoaded(w, false)
	if slices.ContainsFunc(r.in(summaryTable, loadedTable), (*benchCase).unclear) {
		say(w, "%s marks a wide interval. Stop other programs, or add time: make bench BENCHFLAGS='-time 5m'\n", wideMark)
	}
}

func say(w io.Writer, format string, values ...any) { _, _ = fmt.Fprintf(w, format, values...) }

// printTable lines up the columns, and prints nothing if there are only titles.
func printTable(w io.Writer, heading string, rows [][]string, markdown bool) {
	if len(rows) < 2 {
		return
	}
	say(w, "\n%s\n", heading)
	if markdown {
		say(w, "\n")
	}
	widths, rule := make([]int, len(rows[0])), make([]string, len(rows[0]))
	for n := range widths {
		for _, row := range rows {
			widths[n] = max(widths[n], len([]rune(row[n])))
		}
		rule[n] = strings.Repeat("-", widths[n])
	}
	if markdown {
		rows = slices.Insert(rows, 1, rule)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for n, cell := range row {
			cells[n] = fmt.Sprintf("%-*s", widths[n], cell)
		}
		if markdown {
			say(w, "| %s |\n", strings.Join(cells, " | "))
		} else {
			say(w, "%s\n", strings.TrimRight(strings.Join(cells, "  "), " "))
		}
	}
}
