package profile

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/sched"
)

func named(name string) *row {
	r := &row{name: func() string { return name }, description: sched.Description{Form: "1D"}}
	r.description.Axes[0].Range = 64
	return r
}

func TestTheSlowestRowIsFirst(t *testing.T) {
	report := newReport([]*row{named("a/b.quick").with(1, oneTile), named("a/b.slow").with(3, slowTile).with(1, sample(120*µs))})
	require.Len(t, report, 2)
	assert.Equal(t, `kernel                        shape                  calls share   tiles   a tile threads busy  gain
b.slow                        1D 64                      4   81%      40     3 µs     2.0  67%  1.2×
    The other threads wait 80 µs for one slow tile: make tiles smaller, or of more equal cost.
b.quick                       1D 64                      1   19%       1   100 µs     1.0 100%     -
    There are too few tiles, 1 for 4 threads: cut the work into at least 16.
`, report.String())
}

func TestTheTableFits100Columns(t *testing.T) {
	long := strings.Repeat("lông", 50)
	var report Report
	for value := 0.001; value < math.MaxInt64; value *= 1.7 {
		for _, name := range []string{long, "0x7fffffffffffffff " + long + ".go:12"} {
			report = append(report, Loop{
				Kernel: name, Shape: long, Advice: strings.Repeat("a word, ", 40), Calls: int64(value),
				Share: 1, Tiles: value, Threads: 65535, TileNanoseconds: value, Busy: 1, SpeedUp: value,
			})
		}
	}
	report = append(report, Loop{Calls: 9999999, Tiles: 9999999.5, TileNanoseconds: 999.499})
	text := report.String()
	for line := range strings.SplitSeq(text, "\n") {
		require.LessOrEqual(t, utf8.RuneCountInString(line), 100, line)
	}
	assert.Contains(t, text, "0x7fffffffffffffff …ông.go:12 ")
}

func TestTimesHaveThreeDigits(t *testing.T) {
	for value, want := range map[float64]string{0: "0 ns", 0.25: "0.25 ns", 999.499: "1 µs", 12340: "12.3 µs", 2e9: "2 s", 72e11: "2 h"} {
		assert.Equal(t, want, formatNanoseconds(value))
	}
}
