package main

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// The colours are grey and Okabe and Ito's, which stay distinct for colour-blind readers.
var colours = []color.RGBA{{0, 114, 178, 255}, {187, 187, 187, 255}, {86, 180, 233, 255}, {230, 159, 0, 255}}

// plot draws the summary's speed-ups with their intervals, and says whether it had any.
func (r results) plot(path string, threads int) (drawn bool, err error) {
	cases := slices.DeleteFunc(r.in(summaryTable), func(c *benchCase) bool { return c.crowded || len(c.times("ours")) < leastRounds })
	if len(cases) == 0 {
		return false, nil
	}
	slices.Reverse(cases) // the axis runs upward
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.X.Label.Text = fmt.Sprintf("speed-up over serial Go on %d threads, with its 95%% interval", threads)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{160}, nil
	p.Add(grid)
	for n, column := range cases[0].summaryColumns() {
		shift := 0.3 - 0.2*float64(n)
		speedUps := make(plotter.Values, len(cases))
		var intervals struct {
			plotter.XYs
			plotter.XErrors
		}
		for row, c := range cases {
			if s := c.ratios("serial", c.summaryColumns()[n].kinds); s != nil {
				low, high := s.interval()
				speedUps[row] = s.median()
				intervals.XYs = append(intervals.XYs, plotter.XY{X: low, Y: float64(row) + shift})
				intervals.XErrors = append(intervals.XErrors, struct{ Low, High float64 }{0, high - low})
			}
		}
		bars, errBars := plotter.NewBarChart(speedUps, 6.4)
		lines, errLines := plotter.NewXErrorBars(intervals)
		if err := errors.Join(errBars, errLines); err != nil {
			return false, err
		}
		bars.Horizontal, bars.XMin, bars.Color, bars.LineStyle.Width = true, shift, colours[n], 0
		lines.Width, lines.CapWidth = 0.6, 3
		p.Add(bars, lines)
		p.Legend.Add(column.title, bars)
	}
	var names []string
	for _, c := range cases {
		names = append(names, c.name)
	}
	p.NominalY(names...)
	var ticks plot.ConstantTicks
	for x := 0.0; x < p.X.Max; x += math.Exp2(math.Ceil(math.Log2(p.X.Max / 8))) {
		ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprint(x, "×")})
	}
	p.X.Tick.Marker = ticks
	// Text has room to spare on its right, since viewers substitute wider fonts.
	p.Y.Padding = 20
	p.Legend.Left, p.Legend.Top, p.Legend.XOffs, p.Legend.Padding = true, true, 4.9*vg.Inch, 3
	p.Legend.TextStyle.Font.Size = 10
	p.X.Max, p.Y.Min, p.Y.Max = 1.35*p.X.Max, -0.5, float64(len(cases))-0.5
	return true, p.Save(8.5*vg.Inch, vg.Length(32*len(cases)+40), path)
}
