package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/bench/work"
)

// This file has the cases in which the loops do not have the machine to themselves, or come seldom.

var loadedColumns = []column{{"this library", "ours"}, {"on the Go engine", "ours/go"}, {"WaitGroup", "waitgroup"}, {"C library", "cpool"}}

func loadedCases(m *work.Maker, threads int) []*benchCase {
	var (
		contenders = []string{"serial", "ours", "ours/go", "waitgroup/static", "cpool"}
		withC      = append(slices.Clone(contenders), "ours/concurrent", "ours/go/concurrent")
		probed     = []string{"serial", "ours", "ours/go", "ours/context", "ours/go/context", "waitgroup/static"}
		lasting    = func(length time.Duration) []work.Loop { return m.Uniform(32, length/32) }
		request    = slices.Repeat(lasting(100*us), 3)
		clients    = func(n int) contend.Job { return many(n, contend.Callers, request) }
	)
	cases := []*benchCase{
		{name: "service, 1 client", Job: clients(1), Measure: requestsServed, contenders: withC},
		{name: fmt.Sprintf("service, %d clients", threads), Job: clients(threads), Measure: requestsServed, contenders: withC, alsoP99: true},
		{name: fmt.Sprintf("service, %d clients", 4*threads), Job: clients(4 * threads), Measure: requestsServed, contenders: withC},
		{name: "beside a busy program", Job: one(lasting(60 * us)), Measure: meanTime, Beside: busyProgram, contenders: withC},
		{name: "two processes at once", Job: one(lasting(60 * us)), Measure: meanTime, Beside: secondProcess, contenders: withC},
		{name: "15 µs each millisecond", Job: one(lasting(15 * us)), idle: time.Millisecond, contenders: withC, alsoCPU: true},
	}
	for _, c := range cases {
		c.table = loadedTable
	}
	mostlySerial := many(threads, contend.Callers, slices.Concat(m.Uniform(1, 300*us), lasting(100*us)))
	cases = append(cases, &benchCase{name: "service, mostly serial work", table: otherTable, Job: mostlySerial, Measure: requestsServed, contenders: contenders})
	for _, callers := range []int{1, threads} {
		beside := fmt.Sprintf(" beside %d of %d threads calling", callers, threads)
		cases = append(cases,
			&benchCase{name: "a timer's delay" + beside, table: otherTable, Job: clients(callers), Measure: timerDelay, contenders: probed},
			&benchCase{name: "an echo" + beside, table: otherTable, Job: clients(callers), Measure: echoDelay, contenders: probed},
			&benchCase{name: "a read's delay" + beside, table: otherTable, Job: clients(callers), Measure: readDelay, contenders: probed})
	}
	return cases
}

// loadedRow is a line of the table: one figure of one case.
type loadedRow struct {
	title  string
	serial series
	cell   func(kinds string) string
}

func (c *benchCase) loadedRows(format func(series) string) []loadedRow {
	ratioRow := func(title string, figures func(name string) series) loadedRow {
		return loadedRow{title, figures("serial"), func(kinds string) string { return format(figures(kinds).over(figures("serial"))) }}
	}
	rows := []loadedRow{ratioRow(c.name, c.times)}
	if c.alsoP99 {
		rows = append(rows, ratioRow("  their p99", c.p99s))
	}
	if c.alsoCPU {
		rows = append(rows, loadedRow{"  its further CPU time", c.cpuTimes("serial"), func(kinds string) string {
			return microseconds(c.cpuTimes(kinds).minus(c.cpuTimes("serial")))
		}})
	}
	return rows
}

func microseconds(nanoseconds series) string {
	if nanoseconds == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f µs", nanoseconds.median()/1e3)
}

// shortRatio formats the median, with wideMark if its interval is wide.
func shortRatio(s series) string {
	switch {
	case s == nil:
		return "-"
	case s.spread() > widestSpread:
		return fmt.Sprintf("%s%.1f", wideMark, s.median())
	}
	return fmt.Sprintf("%.2f", s.median())
}

// printLoaded prints a short table for the screen, or else Markdown with intervals and C kernels.
func (r results) printLoaded(w io.Writer, long bool) {
	columns, format := loadedColumns, shortRatio
	if long {
		columns = slices.Insert(slices.Clone(columns), 2, column{"C kernels on a handle", "ours/concurrent"})
		format = func(s series) string { return s.text(2) }
	}
	table := [][]string{{"work", "serial"}}
	for _, column := range columns {
		table[0] = append(table[0], column.title)
	}
	for _, c := range r.in(loadedTable) {
		for _, row := range c.loadedRows(format) {
			cells := []string{row.title, duration(row.serial.median())}
			for _, column := range columns {
				cells = append(cells, c.markIfCrowded(row.cell(column.kinds)))
			}
			table = append(table, cells)
		}
	}
	printTable(w, "Under load, and for sparse loops: time ÷ that of serial code, so lower is better.", table, long)
}
