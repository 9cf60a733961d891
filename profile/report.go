package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/loopname"
)

// Report has a row for each kernel and shape, the slowest first.
type Report []Loop

// Loop is one row of a report. It sums up all the calls of a loop with one kernel and one shape.
type Loop struct {
	// Kernel is the name of the kernel function, or for Do the name of the first task. A C kernel that
	// has no symbol is named by its address, and by the Go line that called C when it first ran.
	Kernel string
	// Shape is the kind of loop, followed by each range and, unless it is 1, that range's tile size.
	// For example, "2D 64/4 100" has a range of 64 in tiles of 4, and a range of 100. Once a kernel has
	// many shapes (today 64), its further shapes share one row.
	Shape string
	// Advice says what wastes the loop's time. It is empty for a good loop.
	Advice string

	// Calls is how many times the loop ran.
	Calls int64
	// Time is the total time of the calls, including any waits for a turn. Share is Time as a fraction
	// of the sum over all rows, from 0 to 1. A nested loop's time also counts in the loop around it.
	Time  time.Duration
	Share float64

	// Tiles and Threads are averages for one call. Threads counts the threads that ran at least one
	// tile. In a Range loop, each index counts as a tile.
	Tiles, Threads float64
	// TileNanoseconds is the mean time of a tile.
	TileNanoseconds float64
	// Busy is the fraction of the loop's duration that those threads spent in tiles, from 0 to 1.
	Busy float64
	// SpeedUp is the time of a call on one thread, divided by its usual time. It is 0 if it was not measured:
	// that needs four calls that could have had several threads.
	SpeedUp float64
}

func newReport(rows []*row) Report {
	var total time.Duration
	for _, r := range rows {
		total += r.total()
	}
	report := make(Report, len(rows))
	for n, r := range rows {
		report[n] = Loop{
			Kernel: r.name(), Shape: loopname.Shape(r.description), Advice: r.advice(),
			Calls: r.calls, Time: r.total(), Share: float64(r.total()) / float64(max(total, 1)),
			Tiles: r.tiles / float64(r.calls), Threads: float64(r.threadsUsed) / float64(max(r.usualCalls, 1)), SpeedUp: r.speedUp(),
			TileNanoseconds: float64(r.busy) / max(r.tiles, 1), Busy: float64(r.busy) / float64(max(r.threadTime, 1)),
		}
	}
	slices.SortFunc(report, func(a, b Loop) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Kernel, b.Kernel), cmp.Compare(a.Shape, b.Shape))
	})
	return report
}

const (
	tableWidth  = 100
	kernelWidth = 29
	shapeWidth  = 20
	rowFormat   = "%-*s %-*s %7s %5s %7s %8s %7s %4s %5s\n"
)

// String returns a table of at most 100 columns, with the advice under each row that has any.
func (r Report) String() string {
	if len(r) == 0 {
		return "no loops were recorded\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, rowFormat, kernelWidth, "kernel", shapeWidth, "shape", "calls", "share", "tiles", "a tile", "threads", "busy", "gain")
	for _, l := range r {
		fmt.Fprintf(&text, rowFormat, kernelWidth, shortenName(l.Kernel), shapeWidth, keepStart(l.Shape, shapeWidth),
			formatCount(float64(l.Calls)), formatPercent(l.Share), formatCount(l.Tiles), formatNanoseconds(l.TileNanoseconds),
			fmt.Sprintf("%.1f", l.Threads), formatPercent(l.Busy), formatSpeedUp(l.SpeedUp))
		writeWrapped(&text, l.Advice)
	}
	return text.String()
}

// shortenName fits a kernel's name into its column. It drops the package's path, and then if needed the
// start of the name, since the end is what tells closures apart. It never shortens a C kernel's
// address.
func shortenName(name string) string {
	address, line, found := strings.Cut(name, " ")
	if found && len(address) <= len("0xffffffffffffffff") {
		return address + " " + keepEnd(line, kernelWidth-len(address)-1)
	}
	return keepEnd(name[strings.LastIndex(name, "/")+1:], kernelWidth)
}

func keepEnd(text string, width int) string {
	letters := []rune(text)
	if len(letters) <= width {
		return text
	}
	return "…" + string(letters[len(letters)-width+1:])
}

func keepStart(text string, width int) string {
	letters := []rune(text)
	if len(letters) <= width {
		return text
	}
	return string(letters[:width-1]) + "…"
}

func writeWrapped(text *strings.Builder, sentence string) {
	const indent = "   " // one space short, since a space is written before each word
	line := indent
	for word := range strings.FieldsSeq(sentence) {
		if len(line)+1+len(word) > tableWidth {
			text.WriteString(line + "\n")
			line = indent
		}
		line += " " + word
	}
	if line != indent {
		text.WriteString(line + "\n")
	}
}

func formatCount(count float64) string {
	if count >= 1e7-0.5 {
		return fmt.Sprintf("%.1e", count)
	}
	return fmt.Sprintf("%.0f", count)
}

func formatSpeedUp(speedUp float64) string {
	switch {
	case speedUp == 0:
		return "-"
	case speedUp < 99:
		return fmt.Sprintf("%.1f×", speedUp)
	}
	return fmt.Sprintf("%.0f×", min(speedUp, 9999))
}

func formatPercent(part float64) string { return fmt.Sprintf("%.0f%%", 100*part) }

// formatNanoseconds gives three significant digits and a unit, so that any Duration fits in seven
// columns.
func formatNanoseconds(value float64) string {
	units := []struct {
		name   string
		inNext float64
	}{{"ns", 1000}, {"µs", 1000}, {"ms", 1000}, {"s", 3600}, {"h", 24 * 365}, {"y", 0}}
	for len(units) > 1 && value >= 999.49 {
		value /= units[0].inNext
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", math.Round(100*value)/100, units[0].name)
}
