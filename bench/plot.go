package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The colours are grey and three from Okabe and Ito's palette, which colour-blind readers can tell
// apart.
var colours = []string{"#0072b2", "#bbbbbb", "#56b4e9", "#e69f00"}

// plot draws the summary's speed-ups and their intervals as SVG. It returns "" if there are none.
// It writes the SVG itself, because building a plotting library would make the first make bench
// slower.
func (r results) plot(threads int) string {
	cases := slices.DeleteFunc(r.in(summaryTable), func(c *benchCase) bool { return c.crowded || len(c.times("ours")) < leastRounds })
	if len(cases) == 0 {
		return ""
	}
	const left, top, width, row, bar = 200, 60, 560, 44, 9
	var svg strings.Builder
	most, bottom := 1.0, top+row*len(cases)
	for _, c := range cases {
		for _, column := range c.summaryColumns() {
			s := c.ratios("serial", column.kinds)
			if s != nil {
				_, high := s.interval()
				most = max(most, high)
			}
		}
	}
	x := func(speedUp float64) float64 { return left + math.Round(width*speedUp/most) }
	text := func(x float64, y int, anchor, text string) {
		say(&svg, "<text x='%v' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, html.EscapeString(text))
	}

	say(&svg, "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='%d' font-family='sans-serif' font-size='13'>\n", bottom+26)
	say(&svg, "<rect width='100%%' height='100%%' fill='white'/>\n")
	text(left, 20, "start", fmt.Sprintf("Speed-up over serial code on %d threads, with its 95%% interval. Longer is better.", threads))
	for tick := 0.0; tick <= most; tick += math.Exp2(math.Ceil(math.Log2(most / 8))) {
		say(&svg, "<path d='M%v %dV%d' stroke='#ddd'/>\n", x(tick), top-4, bottom)
		text(x(tick), bottom+16, "middle", fmt.Sprint(tick, "×"))
	}
	for n, column := range cases[0].summaryColumns() {
		say(&svg, "<path d='M%d 39h20' stroke='%s' stroke-width='%d'/>\n", left+140*n, colours[n], bar)
		text(float64(left+140*n+26), 44, "start", column.title)
	}
	for i, c := range cases {
		text(left-8, top+row*i+22, "end", c.name)
		for n, column := range c.summaryColumns() {
			s, y := c.ratios("serial", column.kinds), top+row*i+bar*n+bar/2
			if s != nil {
				low, high := s.interval()
				say(&svg, "<path d='M%d %dH%v' stroke='%s' stroke-width='%d'/>", left, y, x(s.median()), colours[n], bar)
				say(&svg, "<path d='M%v %dH%v' stroke='black'/>\n", x(low), y, x(high))
			}
		}
	}
	return svg.String() + "</svg>\n"
}
