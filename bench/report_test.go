package main

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/bench/work"
)

func rounds(times ...float64) (readings []reading) {
	for _, time := range slices.Repeat(times, 12/len(times)) {
		readings = append(readings, reading{time: time})
	}
	return readings
}

func TestRatiosAreTakenRoundByRoundFromThePeersBetterForm(t *testing.T) {
	c := benchCase{contenders: []string{"serial", "ours", "channel/static", "channel/dynamic"}, readings: map[string][]reading{
		"serial": rounds(100, 400, 100), "ours": rounds(50, 200, 200),
		"channel/static": rounds(100, 400, 100), "channel/dynamic": rounds(25, 100, 25),
	}}
	assert.Equal(t, 2.0, c.ratios("serial", "ours").median())
	assert.Equal(t, 4.0, c.ratios("serial", "channel").median())
	assert.Equal(t, "channel/dynamic", c.best(allPeers))
	c.dropSlowerForms()
	assert.Equal(t, []string{"serial", "ours", "channel/dynamic"}, c.contenders)
	assert.Equal(t, series{2, 6}, geometricMean([]series{{1, 4}, {4, 9}}))
}

func TestTheIntervalIsThatOfTheSignTest(t *testing.T) {
	for rounds, want := range map[int][2]float64{6: {1, 6}, 9: {2, 8}, 31: {10, 22}, 100: {40, 61}} {
		var s series
		for rank := rounds; rank > 0; rank-- {
			s = append(s, float64(rank))
		}
		low, high := s.interval()
		assert.Equal(t, want, [2]float64{low, high}, "%d rounds", rounds)
	}
}

func TestOnlyWhatTheIntervalSupportsIsSaid(t *testing.T) {
	for want, ratios := range map[string]series{
		"0.90× win": {0.9, 0.9}, "1.00× tie": {0.97, 1}, "1.2× loss": {1.1, 1.2}, "~3.0× loss": {2, 3}, "~1.2× ~tie": {0.8, 1.2},
	} {
		ratios = slices.Repeat(ratios, 3)
		assert.Equal(t, want, ratios.supported()+" "+ratios.verdict())
		assert.Regexp(t, `^~\d\.\d× ~tie$`, ratios[:5].supported()+" "+ratios[:5].verdict(), "too few rounds")
	}
}

func TestTheSummaryFitsOneScreenOnManyCores(t *testing.T) {
	r := results(allCases(work.NewMaker(), 192, "c-fork"))
	for _, c := range r {
		c.readings = map[string][]reading{}
		for _, name := range c.contenders {
			c.readings[name] = rounds(150e3)
		}
		c.readings["serial"], c.readings["ours"] = rounds(19.2e6), rounds(100e3)
	}
	r[0].readings["ours"], r[1].readings["ours"], r[2].readings["ours"] = rounds(150e3), rounds(200e3), rounds(100e3, 200e3)
	r[3].readings, r[3].skipped = nil, true
	var text strings.Builder
	r.printSummary(&text)
	const header = 8 // lines before the summary: the set-up, the plot's path, and what was left out
	assert.LessOrEqual(t, header+strings.Count(text.String(), "\n"), 40)
	for line := range strings.SplitSeq(text.String(), "\n") {
		assert.LessOrEqual(t, len([]rune(line)), 100, line)
	}
	assert.Regexp(t, `service, 192 clients +19.2 ms +0.01 `, text.String())
	assert.Regexp(t, `after idle +19.2 ms +win +~192.0× +128.00× ~tie`, text.String())
	assert.Regexp(t, `convolution( +busy){5}\n`, text.String())
	assert.Contains(t, text.String(), "~ marks a wide interval")
	assert.Contains(t, text.String(), "wins 9, ties 1 and loses 1; 2 cannot be told.\n")

	text.Reset()
	r.printLong(&text)
	assert.Regexp(t, `threads +\| 12 +\| 24 +\| 48 +\| 96 +\| 192 +\|\n`, text.String())

	picture := r.plot(192)
	require.NoError(t, xml.Unmarshal([]byte(picture), new(struct{})))
	assert.Contains(t, picture, r[0].name)
	assert.NotContains(t, picture, r[3].name, "other programs disturbed it")
}
