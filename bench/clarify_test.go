package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rowWith returns a row of the summary in which this library's times cycle through the given ones.
func rowWith(ours ...float64) *benchCase {
	c := named("uneven tiles")
	c.contenders = []string{"serial", "ours"}
	c.readings = map[string][]reading{"serial": rounds(200), "ours": rounds(ours...)}
	return &c
}

func TestExtraRoundsGoToTheUnclearRowThatHadLeastAndFits(t *testing.T) {
	plain, served, slow := rowWith(100), rowWith(100, 150), rowWith(100, 150)
	served.extraTime, slow.roundTime = time.Second, time.Second
	cases := results{plain, served, slow}
	assert.Same(t, slow, cases.nextToClarify(time.Minute))
	assert.Same(t, served, cases.nextToClarify(2*time.Second))
	assert.Nil(t, cases.nextToClarify(0))
	assert.Nil(t, results{plain}.nextToClarify(time.Minute))

	skipped := rowWith(100)
	skipped.readings, skipped.skipped = nil, true
	assert.Same(t, skipped, results{plain, skipped}.nextToClarify(time.Minute))
}

func TestAnUnclearRowGetsRoundsUntilNoMoreFit(t *testing.T) {
	plain, wide := rowWith(100), rowWith(100, 150)
	wide.crowded = true // keeps the row unclear, and skips the wait for free CPUs
	m := quickMeter(t)
	deadline := time.Now().Add(longestWait + 100*time.Millisecond)
	require.NoError(t, m.clarify(results{plain, wide}, deadline))
	assert.Len(t, plain.times("ours"), 12)
	assert.GreaterOrEqual(t, len(wide.ratios("ours", "serial")), 12+extraRounds)
	assert.Positive(t, wide.roundTime)
}

func TestWhatWasMeasuredAmongOtherProgramsIsMarked(t *testing.T) {
	c := rowWith(100)
	assert.Equal(t, []string{"200 ns   win", "2.00×", "-", "-", "-"}, c.summaryCells())
	c.crowded = true
	assert.Equal(t, []string{"~200 ns  ~win", "~2.00×", "-", "-", "-"}, c.summaryCells())
	assert.Equal(t, wideMark, c.worstVerdict())
}
