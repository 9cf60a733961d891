package main

import (
	"slices"
	"strings"
	"time"
)

// extraRounds is how many rounds an unclear row gets at a time.
const extraRounds = 5

// clarify gives more rounds to the summary's unclear rows, until none is left or no more
// rounds fit before the deadline.
func (m *meter) clarify(cases results, deadline time.Time) error {
	defer showProgress("")
	for {
		c := cases.nextToClarify(time.Until(deadline))
		if c == nil {
			return nil
		}
		showProgress("More rounds for " + c.name)
		start := time.Now()
		err := m.addRounds(c, extraRounds)
		if err != nil {
			return err
		}
		c.extraTime += time.Since(start)
	}
}

// nextToClarify picks the unclear row that has had the least extra time, so that a row which will
// never be clear cannot starve the others. It returns nil if no unclear row's rounds fit in the
// time that is left.
func (r results) nextToClarify(left time.Duration) (next *benchCase) {
	for _, c := range r.in(summaryTable, loadedTable) {
		fits := longestWait+extraRounds*c.roundTime < left
		if fits && c.unclear() && (next == nil || c.extraTime < next.extraTime) {
			next = c
		}
	}
	return next
}

// unclear reports whether the case's row has no figures, or has a figure or verdict with wideMark.
func (c *benchCase) unclear() bool {
	if len(c.readings) == 0 {
		return true
	}
	if c.table == loadedTable {
		return slices.ContainsFunc(c.loadedRows(shortRatio), func(row loadedRow) bool {
			return anyWide([]string{row.cell("ours"), row.cell("ours/go")})
		})
	}
	return anyWide(c.summaryCells())
}

func anyWide(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, wideMark) })
}
