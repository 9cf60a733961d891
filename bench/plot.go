package main

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// The colours are Okabe and Ito's, which stay distinct for colour-blind readers.
var colours = []color.RGBA{{0, 114, 178, 255}, {187, 187, 187, 255}, {86, 180, 233, 255}, {230, 159, 0, 255}}

// plot draws the summary. A figure that is too noisy for the table gets no bar.
func (r results) plot(path string, threads int) error {
	cases := r.in(summaryTable)
	if len(cases) == 0 {
		return nil
	}
	slices.Reverse(cases) // the axis runs upward
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text = fmt.Sprintf("Speed-up over serial Go on %d threads: longer is better", threads)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{220}, nil
	p.Add(grid)
	const thickness = 6
	for n, column := range cases[0].summaryColumns() {
		var speedUps plotter.Values
		for _, c := range cases {
			s := c.ratios("serial", c.summaryColumns()[n].kinds)
			if c.crowded || s.spread() > widestSpread {
				s = series{0}
			}
			speedUps = append(speedUps, s.median())
		}
		bars, err := plotter.NewBarChart(speedUps, thickness)
		if err != nil {
			return err
		}
		bars.Horizontal, bars.Color, bars.LineStyle.Width, bars.Offset = true, colours[n], 0, thickness*(1.5-vg.Length(n))
		p.Add(bars)
		p.Legend.Add(column.title, bars)
	}
	var names []string
	for _, c := range cases {
		names = append(names, c.name)
	}
	p.NominalY(names...)
	p.X.Max *= 1.25 // room for the legend
	p.Y.Min, p.Y.Max, p.Legend.Padding = -0.5, float64(len(cases))-0.5, 3
	return p.Save(8*vg.Inch, vg.Length(32*len(cases)+60), path)
}
