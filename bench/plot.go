package main

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// The colours are Okabe and Ito's, which stay distinct for colour-blind readers.
var lines = []struct {
	name, title, serial string
	colour              color.RGBA
}{
	{"ours", "this library", "serial", color.RGBA{0, 0, 0, 255}},
	{"spinpark", "Go: spin-then-park pool", "serial", color.RGBA{0, 114, 178, 255}},
	{"waitgroup", "Go: WaitGroup", "serial", color.RGBA{86, 180, 233, 255}},
	{"c-bookworm", "C: pthreadpool of 2021", "c-serial", color.RGBA{230, 159, 0, 255}},
	{"c-fork", "C: pthreadpool, Google fork", "c-serial", color.RGBA{213, 94, 0, 255}},
	{"c-openmp", "C: OpenMP", "c-serial", color.RGBA{0, 158, 115, 255}},
	{"c-tbb", "C++: oneTBB", "c-serial", color.RGBA{204, 121, 167, 255}},
}

// plot draws speed-up against loop length, if the sweep was measured.
func (r results) plot(path string) error {
	sweep := r.in(sweepTable)
	if len(sweep) < 2 {
		return nil
	}
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text = "Back-to-back loops of 16 items on 2 threads"
	p.X.Label.Text, p.Y.Label.Text = "serial length of the loop", "speed-up over own serial code"
	var ticks plot.ConstantTicks
	for _, c := range sweep {
		ticks = append(ticks, plot.Tick{Value: float64(c.length), Label: duration(float64(c.length))})
	}
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, ticks
	// Text follows its mark, with room to spare: viewers substitute wider fonts.
	p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs, p.Legend.Padding = true, 4.3*vg.Inch, vg.Points(4), vg.Points(2)
	p.Legend.TextStyle.Font.Size = vg.Points(11)
	p.Y.Min, p.Y.Max = 0, 2.2
	p.Y.Tick.Marker = plot.ConstantTicks{{Value: 0, Label: "0"}, {Value: 0.5, Label: "0.5"}, {Value: 1, Label: "1"},
		{Value: 1.5, Label: "1.5"}, {Value: 2, Label: "2"}}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{230}, color.Gray{230}
	p.Add(grid)
	for n, l := range lines {
		var points plotter.XYs
		for _, c := range sweep {
			if y := c.speedUp(l.serial, l.name); !math.IsNaN(y) {
				points = append(points, plotter.XY{X: float64(c.length), Y: y})
			}
		}
		if points == nil {
			continue
		}
		line, marks, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, marks.Color, marks.Shape = l.colour, l.colour, plotutil.Shape(n)
		if l.name == "ours" {
			line.Width = vg.Points(2.5)
		}
		p.Add(line, marks)
		p.Legend.Add(l.title, line, marks)
	}
	fmt.Println("Plot:   ", path)
	return p.Save(8*vg.Inch, 4.5*vg.Inch, path)
}
