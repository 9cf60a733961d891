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
		return len(c.readings) == 0 && !c.crowded || !slices.Contains(tables, c.table)
	})
}

// column has the best of some kinds of contender.
type column struct{ title, kinds string }

// summaryColumns are what make bench sets beside serial code. A pool that never
// sleeps is never idle, so it sits out a row about waking.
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
	return regexp.MustCompile("^" + c.ourForm("ours") + "$|^(" + strings.Join(kinds, "|") + ")")
}

// supported prints as many decimals as the interval bears out.
func (s series) supported() string {
	switch {
	case s == nil:
		return "-"
	case s.spread() > widestSpread:
		return "?"
	case s.spread() > 1.08:
		return fmt.Sprintf("%.1f×", s.median())
	}
	return fmt.Sprintf("%.2f×", s.median())
}

func (c *benchCase) speedUp(kinds string) string {
	if c.crowded {
		return "?"
	}
	return c.ratios("serial", kinds).supported()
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

// summaryRows also counts the rows by our worst verdict in each.
func (r results) summaryRows() (rows [][]string, verdicts map[string]int) {
	rows, verdicts = [][]string{{"work", "serial"}}, map[string]int{}
	for _, column := range new(benchCase).summaryColumns() {
		rows[0] = append(rows[0], column.title)
	}
	for _, c := range r.in(summaryTable) {
		if c.crowded {
			rows = append(rows, append([]string{c.name}, slices.Repeat([]string{"?"}, len(rows[0])-1)...))
			verdicts["?"]++
			continue
		}
		var marks []string
		marked := func(figure, kinds string) string {
			ratios := c.ratios("ours", kinds)
			if kinds == "ours" || ratios == nil {
				return figure
			}
			marks = append(marks, ratios.verdict())
			if figure == "?" && ratios.verdict() == "?" {
				return figure
			}
			return fmt.Sprintf("%-7s %s", figure, ratios.verdict())
		}
		serial := "?"
		if times := c.times("serial"); times.spread() <= widestSpread {
			serial = duration(times.median())
		}
		row := []string{c.name, marked(serial, "serial")}
		for _, column := range c.summaryColumns() {
			row = append(row, marked(c.speedUp(column.kinds), column.kinds))
		}
		rows = append(rows, row)
		worstFirst := []string{"loss", "?", "tie", "win"}
		if n := slices.IndexFunc(worstFirst, func(v string) bool { return slices.Contains(marks, v) }); n >= 0 {
			verdicts[worstFirst[n]]++
		}
	}
	return rows, verdicts
}

func (r results) scalingRows() (rows [][]string) {
	for _, c := range r.in(scalingTable) {
		titles, row := []string{"threads"}, []string{strings.TrimPrefix(c.name, "scaling: ")}
		for _, name := range c.contenders[1:] {
			titles, row = append(titles, strings.TrimPrefix(name, "ours/")), append(row, c.speedUp(name))
		}
		if rows == nil {
			rows = append(rows, titles)
		}
		rows = append(rows, row)
	}
	return rows
}

const summaryLegend = `Speed-up over serial code. Beside each other column, whether this library wins, ties or loses,
by the 95% interval. The best Go pool is hand-written, and but for the idle row may never sleep.`

func (r results) printSummary(w io.Writer) {
	rows, verdicts := r.summaryRows()
	printTable(w, summaryLegend, rows, false)
	printTable(w, "This library's speed-up on fewer threads.", r.scalingRows(), false)
	say(w, "\n")
	if slices.ContainsFunc(rows, func(row []string) bool { return strings.Contains(strings.Join(row, ""), "?") }) {
		say(w, "? means too noisy to tell. Stop other programs, or add rounds: make bench BENCHFLAGS='-rounds 45'\n")
	}
	unclear := ""
	if verdicts["?"] > 0 {
		unclear = fmt.Sprintf("; %d cannot be told", verdicts["?"])
	}
	say(w, "Against each row's fastest rival, this library wins %d, ties %d and loses %d%s.\n",
		verdicts["win"], verdicts["tie"], verdicts["loss"], unclear)
}

func say(w io.Writer, format string, values ...any) { _, _ = fmt.Fprintf(w, format, values...) }

// printTable lines up the columns, and prints nothing if there are only titles.
func printTable(w io.Writer, heading string, rows [][]string, markdown bool) {
	if len(rows) < 2 {
		return
	}
	say(w, "\n%s\n\n", heading)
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
